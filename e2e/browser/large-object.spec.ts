import { lines, position } from "./support/diff";
import { startHoldfast } from "./support/holdfast";
import { EDITED_LINE, writeLargeSnapshot } from "./support/large-snapshot";
import { button, region } from "./support/pages";
import { expect, test } from "./support/test";

test("an object of 1 MB opens at its changed line, and only what is in view is drawn", async ({ page }, testInfo) => {
  await writeLargeSnapshot(testInfo.outputPath("snapshot"));
  const server = await startHoldfast(["--snapshot", testInfo.outputPath("snapshot")]);
  const open = async (name: string) => {
    await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Drift" }).click();
    await page.getByRole("link", { name: `ConfigMap shop/${name}` }).click();
    await expect(position(page)).toHaveText("1 of 1");
  };
  try {
    await page.goto(server.url);
    await open("edited");
    await button(page, "Inline").click();
    await expect(lines(page, "modified")).toContainText(new RegExp(`${EDITED_LINE}\\sis-free`));

    await open("deleted");
    await expect(page.getByText("Too much differs to be shown inline.")).toBeVisible();
    expect(await region(page, "Diff").locator(".view-line").count()).toBeLessThan(200);
    await page.close();
  } finally {
    await server.stop();
  }
});
