import { readFile } from "node:fs/promises";
import { passesAxeAndFits } from "./support/accessibility";
import { rows } from "./support/pages";
import { expect, test } from "./support/test";

test("the audit log is searched and exported, and an entry shows its plan", async ({ page }) => {
  await page.goto("/history");
  await page.getByRole("link", { name: "Audit log" }).click();
  await page.getByRole("searchbox", { name: "Search entries" }).fill("wiki");
  await page.getByRole("combobox", { name: "Event" }).selectOption("Held");
  await expect(rows(page, "Entries")).toHaveText([/^Held.*wiki.*Data loss/]);
  await passesAxeAndFits(page, "the audit log");

  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  const lines = (await readFile(await (await downloading).path(), "utf8")).trim().split("\r\n");
  expect(lines).toEqual([expect.stringContaining('"at","event"'), expect.stringMatching(/"held".*"wiki","data-loss"/)]);

  await rows(page, "Entries").getByRole("link", { name: "wiki" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Held: wiki");
  await expect(rows(page, "Objects", "Destroyed", "PersistentVolumeClaim")).toHaveCount(1);
});
