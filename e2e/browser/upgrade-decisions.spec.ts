import { contentsOf } from "./support/clusters";
import { button, nameField, openDialog, openSection, reasonField, region, rows, selectOnly } from "./support/pages";
import { expect, test } from "./support/test";
import { openReports } from "./support/upgrades";

const claimsOn = async (cluster: string) => (await contentsOf(cluster, "reports")).claims;

test("a harmless bump rolled out by itself, and one that drops a claim goes only where approved", async ({ page }) => {
  expect(await claimsOn("prod-2")).toEqual(["reports-archive"]);
  await openReports(page);
  await selectOnly(page, "Clusters", "prod-1");
  await button(page, "Block 1 upgrade").click();
  await expect(rows(page, "Releases")).toHaveText([/^Blocked.*This upgrade is not intended/]);

  await selectOnly(page, "Clusters", "prod-2");
  const dialog = await openDialog(page, "Approve 1 upgrade");
  await expect(dialog).toContainText(/This rolls out the new version of reports on prod-2.*reports-archive/);
  await reasonField(dialog).fill("The archive was copied");
  await nameField(dialog, "reports").fill("reports");
  await button(dialog, "Approve 1 upgrade").click();
  await expect.poll(() => claimsOn("prod-2")).toEqual(["reports-data"]);
  await expect(rows(page, "Releases")).toHaveText([/^Blocked.*prod-1/]);
  await expect(rows(page, "Outcomes")).toHaveText([/^Applied.*prod-2.*The archive was copied/, /^Blocked.*prod-1/]);
  await expect(rows(page, "Objects now", "reports/reports-archive")).toHaveText([/^Gone/]);
  await expect(region(page, "Decide")).toContainText("0 of 1 selected");
  expect(await claimsOn("prod-1")).toEqual(["reports-archive"]);

  await openSection(page, "Releases");
  await expect(rows(page, "Releases", "status-page")).toContainText("0.8.1");
  await openSection(page, "History");
  await expect(rows(page, "Events", "Passed", "status-page")).toContainText("needed no decision");
  await page.getByRole("combobox", { name: "Event" }).selectOption("released");
  await expect(rows(page, "Events", "Released", "reports")).toContainText(/Upgrade.*prod-2/);
  await page.goto("/history?about=upgrade&kind=blocked&q=reports");
  await expect(rows(page, "Events")).toHaveText([/Upgrade.*reports.*This upgrade is not intended/]);

  await page.goto("/history?kind=passed&q=status-page");
  await page.getByRole("link", { name: "See what was checked" }).click();
  await rows(page, "Entries").getByRole("link", { name: "status-page" }).click();
  const proof = region(page, "Why this is routine");
  await expect(proof.getByRole("heading", { level: 3 })).toHaveText(["Checked", "What this plan cannot see"]);
});
