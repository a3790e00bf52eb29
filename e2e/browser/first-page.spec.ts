import { sum } from "@/lib/base/collections";
import { connection, region } from "./support/pages";
import { expect, test } from "./support/test";

/** As sent, so it also fails if scripts go uncompressed. Monaco alone is larger. */
const MOST_SCRIPT_BYTES = 250_000;

test("the first page downloads under 250 kB of JavaScript, and prefetches no other page", async ({ page }) => {
  const requests = [];
  page.on("request", (request) => requests.push(request));
  await page.goto("/");
  await expect(connection(page)).toHaveText("Live");
  await expect(region(page, "Most urgent")).toContainText("Volumes that lose their data");
  await region(page, "Recent history").getByRole("listitem").last().hover();

  const scripts = requests.filter((request) => new URL(request.url()).pathname.endsWith(".js"));
  const bytes = sum(await Promise.all(scripts.map(async (script) => (await script.sizes()).responseBodySize)));
  console.log(`The first page downloads ${bytes} bytes in ${scripts.length} scripts.`);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(MOST_SCRIPT_BYTES);
  expect(requests.map((request) => request.url()).filter((url) => url.includes("_rsc="))).toEqual([]);
});
