import { passesAxe, passesAxeAndFits } from "./support/accessibility";
import { kubectl } from "./support/clusters";
import { button, nameField, openDialog, openSection, reasonField, rows } from "./support/pages";
import { expect, test } from "./support/test";

const read = (kind: string, path: string) => kubectl("prod-1", "get", kind, "-n", "notes", `-o=jsonpath={${path}}`);

test("the demo's mistake is extended, restored on its old volume, and its point ended", async ({ page }) => {
  const volume = await read("pv", '.items[?(@.spec.claimRef.name=="notes-data")].metadata.name');
  expect([volume, await read("pvc", ".items")]).toEqual([expect.stringMatching(/^pvc-/), "[]"]);
  await page.goto("/recovery");
  const row = rows(page, "Recovery points", "notes");
  await expect(row).toHaveText(/^Ready.*prod-1.*5 GiB in 1 volume.*[67] days/);
  await passesAxeAndFits(page, "the recovery points");
  await row.getByRole("link").first().click();
  await expect(rows(page, "Steps")).toHaveText([/^Bind.*notes-data/, /^Create.*notes.*Secret/]);
  await passesAxeAndFits(page, "a recovery point");

  const dialog = await openDialog(page, "Extend…");
  await reasonField(dialog).fill("The owner is away");
  await button(dialog, "Extend").click();
  await expect(page.getByRole("main")).toContainText(/Time left1[34] days/);

  await openDialog(page, "Restore…");
  await reasonField(dialog).fill("Somebody does use it");
  await passesAxe(page, "the dialog of a restore");
  await button(dialog, "Restore").click();
  await expect(page.getByRole("status", { name: "State" })).toHaveText("Restored");
  const claim = () => read("pvc/notes-data", ".status.phase}/{.spec.volumeName");
  expect(await claim()).toBe(`Bound/${volume}`);

  await openDialog(page, "End now…");
  await reasonField(dialog).fill("It is back");
  await expect(button(dialog, "End now")).toBeDisabled();
  await nameField(dialog, "notes").fill("notes");
  await button(dialog, "End now").click();
  await expect(page.getByRole("status", { name: "State" })).toHaveText("Ended");
  expect(await claim()).toBe(`Bound/${volume}`);
  await openSection(page, "History");
  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(rows(page, "Entries", "Somebody does use it")).toContainText("Restore started");
});
