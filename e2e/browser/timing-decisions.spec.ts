import type { Page } from "@playwright/test";
import { kubectl } from "./support/clusters";
import {
  button,
  NEWSLETTER,
  nameField,
  openDialog,
  openUpgradeIn,
  reasonField,
  region,
  rows,
  violationsOn,
} from "./support/pages";
import { expect, test } from "./support/test";

async function confirm(page: Page, label: string, reason: string) {
  const dialog = page.getByRole("dialog");
  await reasonField(dialog).fill(reason);
  await button(dialog, label).click();
  await expect(dialog).toHaveCount(0);
}

test("a review is approved ahead and the approval withdrawn", async ({ page }) => {
  await page.goto("/reviews");
  await rows(page, "Reviews", "Retire the newsletter").getByRole("link", { name: NEWSLETTER }).click();
  const approval = page.getByRole("status", { name: "Approval" });
  await expect(approval).toHaveText("Needs approval");
  await expect(region(page, "Result")).toContainText(/has not checked.*git\.example\.com\/marketing\/pull\/42/);
  await expect(page.getByRole("group", { name: "Diff" })).toContainText("+  footer: Read our blog");
  await expect(page.getByRole("main")).not.toContainText(/\bheld\b/i);

  const dialog = await openDialog(page, "Approve 1 change ahead");
  await expect(dialog).toContainText(/Nothing changes until the merge.*expires after \d+ days.*subscribers/);
  await expect(dialog).not.toContainText("seconds");
  await nameField(dialog, "newsletter").fill("newsletter");
  await confirm(page, "Approve", "The list was exported");
  await expect(approval).toContainText(/Approved ahead.*waits for the merge until/);

  await button(page, "Withdraw approval").click();
  await expect(approval).toHaveText("Approval withdrawn");
});

test("a freeze is declared and ended, and another is broken for one upgrade", async ({ page }) => {
  await page.goto("/policy?workspace=fleet-default");
  const banner = page.getByRole("banner");
  await expect(rows(page, "Freezes", "weekend")).toContainText("checkout on any cluster");
  await button(page, "Freeze now").click();
  const dialog = page.getByRole("dialog");
  const clusters = dialog.getByRole("textbox", { name: "Only these clusters" });
  await clusters.fill("egde-*");
  await reasonField(dialog).fill("Stocktaking");
  await button(dialog, "Freeze now").click();
  await expect(dialog.getByRole("alert")).toContainText("egde-* matches no cluster");
  expect(await violationsOn(page)).toEqual([]);
  await clusters.fill("edge-*");
  await confirm(page, "Freeze now", "Stocktaking");
  await expect(banner).toContainText(/[23] freezes are in force/);
  await button(rows(page, "Freezes", "In force", "Stocktaking"), "End").click();
  await confirm(page, "End the freeze", "It is done");
  await expect(rows(page, "Freezes", "Stocktaking")).toHaveCount(0);

  await openUpgradeIn(page, "frozen");
  await expect(rows(page, "Releases")).toHaveText([/^Frozen.*banners.*A freeze by admin is in force until/]);
  await openDialog(page, "Break the freeze for 1 upgrade");
  await confirm(page, "Break the freeze", "The sale is sold out");
  await expect(rows(page, "Outcomes")).toHaveText([/^Passed.*Freeze broken by.*The sale is sold out/]);
  await expect(banner).toContainText("banners on any cluster");
});

test("a halted rollout says why, and is stopped and then promoted whatever is selected", async ({ page }) => {
  const image = () => kubectl("edge-1", "get", "deployment/proxy", "-n", "proxy", "-o=jsonpath={..image}");
  await openUpgradeIn(page, "halted", "?clusters=only:");
  const rollout = region(page, "Rollout");
  await expect(rollout).toContainText(
    /Wave 1: data centres.*Failed.*prod-1.*CrashLoopBackOff.*Wave 2: edge sites.*edge-1/,
  );
  await button(rollout, "Stop the rollout").click();
  await confirm(page, "Stop the rollout", "It crashes");
  await expect(rows(page, "Releases")).toHaveText([/^Blocked.*edge-1.*It crashes/]);

  await button(page, "Select everything").click();
  const dialog = await openDialog(page, "Approve 1 upgrade");
  await expect(dialog).toContainText(/Once approved, it still waits.*data centres/);
  await confirm(page, "Approve", "The edge needs it");
  await expect(rows(page, "Releases")).toHaveText([/^Halted/]);
  expect(await image()).toBe("example/proxy:3.1.0");

  await page.goto(page.url().replace(/\?.*/, "?clusters=only:"));
  await button(rollout, "Promote").click();
  await confirm(page, "Promote", "The crash is expected there");
  await expect.poll(image).toBe("example/proxy:3.2.0");
});

// Last, since the audit log is written some seconds after a decision.
test("the audit log leads from an approval ahead to its review", async ({ page }) => {
  await page.goto("/history/audit?kind=approved-ahead");
  await rows(page, "Entries", "Approved ahead").getByRole("link", { name: "newsletter" }).click();
  await page.getByRole("link", { name: "Open the review" }).click();
  await expect(region(page, "Result").getByRole("heading")).toHaveText(NEWSLETTER);
});
