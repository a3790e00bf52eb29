import { readFileSync } from "node:fs";
import { passesAxe } from "./support/accessibility";
import { expect, test } from "./support/test";

test("an edit by hand becomes a patch for the chosen clusters, and taking it is recorded", async ({ page }) => {
  const { rows } = await (await page.request.get("/api/drift?q=Deployment+checkout")).json();
  await page.goto(`/drift/${rows[0].id}`);
  await page.getByRole("button", { name: "Take into git…" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Proved by rendering");
  await expect(dialog).toContainText("In fleet.yaml, under helm.values.image, replace tag with:");

  await dialog.getByRole("checkbox", { name: "prod-1" }).uncheck();
  await expect(dialog.getByRole("button", { name: "Download" })).toHaveCount(0);
  await dialog.getByRole("button", { name: "Make the patch for 1 cluster" }).click();
  await expect(dialog).toContainText('in the entry "second-site" of targetCustomizations');
  await passesAxe(page, "the patch");

  const [file] = await Promise.all([
    page.waitForEvent("download"),
    dialog.getByRole("button", { name: "Download" }).click(),
  ]);
  expect(readFileSync(await file.path(), "utf8")).toContain("tag: 2.4.1-hotfix");
  await expect(dialog).toContainText("Downloaded, and recorded in the audit log.");
});
