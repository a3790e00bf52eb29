import { fits, onPhone } from "./support/accessibility";
import { startHoldfast } from "./support/holdfast";
import { writeWideSnapshot } from "./support/large-snapshot";
import { button, region, rows } from "./support/pages";
import { expect, test } from "./support/test";

test("a deletion on 2,000 clusters draws a page's worth, and any of them can be selected", async ({
  page,
}, testInfo) => {
  await writeWideSnapshot(testInfo.outputPath("snapshot"), 2_000);
  const server = await startHoldfast(["--snapshot", testInfo.outputPath("snapshot")]);
  const decide = region(page, "Decide");
  const clusters = decide.getByRole("group", { name: "Clusters" });
  try {
    await page.goto(server.url);
    await page.getByRole("link", { name: "Review and decide" }).click();
    await expect(decide).toContainText("2,000 of 2,000 selected");
    await expect(rows(page, "Releases")).toHaveCount(10);
    expect(await page.locator("main *").count()).toBeLessThan(2_000);
    await onPhone(page, () => fits(page, "2,000 clusters"));

    await clusters.getByRole("searchbox").fill("store-1");
    await button(clusters, "Select none").click();
    await expect(decide).toContainText("889 of 2,000 selected");
    await clusters.getByRole("searchbox").fill("store-1999");
    await clusters.getByRole("checkbox").check();
    await expect(decide).toContainText("890 of 2,000 selected");

    // So many names do not fit into a URL, and a reload must not widen the choice.
    await expect(page).toHaveURL(/clusters=/);
    await page.reload();
    await expect(page.getByText("Nothing is selected")).toBeVisible();
    await page.close();
  } finally {
    await server.stop();
  }
});
