import { button, nameField, openDialog, reasonField, region, rows } from "./support/pages";
import { expect, test } from "./support/test";
import { openReports } from "./support/upgrades";

// This changes what the demo's gate holds, so its name sorts it after the other tests that decide. They leave the
// upgrade of reports blocked on prod-1 alone.
test("a policy is checked and saved, every page says that it only observes, and one approval is 1 of 2", async ({
  page,
}) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("/policy?workspace=fleet-default");
  const meaning = region(page, "What it means");
  await expect(meaning).toContainText("One approver is enough.");
  const editor = page.getByRole("textbox", { name: "The policy" });
  const paste = async (spec: string) => {
    const head = "apiVersion: holdfast.internal/v1alpha1\nkind: GatePolicy\nmetadata: { name: default }";
    await page.evaluate((text) => navigator.clipboard.writeText(text), `${head}\nspec: ${spec}\n`);
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+v");
  };
  await page.route("**/policy/preview", (route) => route.abort());
  await paste("{ twoApprovers: [data-loss], observeOnly: true }");
  await reasonField(page.getByRole("main")).fill("The first week");
  await expect(meaning.getByRole("alert")).toContainText("There is no preview");

  const saves = [];
  page.on("request", (sent) => sent.method() === "POST" && sent.url().endsWith("/policy") && saves.push(sent));
  await page.context().setOffline(true);
  await button(page, "Save").click();
  await expect(page.getByText("This page will not send it again")).toBeVisible();
  await page.context().setOffline(false);
  await page.unroute("**/policy/preview");
  await button(page, "Save").dblclick();
  await expect(page.getByText("Saved.")).toBeVisible();
  expect(saves.map((sent) => Boolean(sent.failure()))).toEqual([true, false]);
  await expect(meaning).toContainText(/two different users.*destroy data.*Data that it exposes.*releases nothing/);

  await openReports(page);
  await expect(page.getByText("Nothing new is being held in fleet-default.")).toBeVisible();
  const dialog = await openDialog(page, "Approve 1 upgrade");
  await expect(dialog).toContainText("Nothing happens until a second person has approved it too.");
  await reasonField(dialog).fill("The archive was copied here too");
  await nameField(dialog, "reports").fill("reports");
  await button(dialog, "Approve 1 upgrade").click();
  await expect(rows(page, "Releases", "prod-1")).toHaveText([/^Blocked.*1 of 2 approvals/]);
  await expect(region(page, "Decide")).toContainText(/must be someone else's.*1 of 2 approvals for reports on prod-1/);
});
