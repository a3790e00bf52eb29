import { fileURLToPath } from "node:url";
import { startHoldfast } from "./support/holdfast";
import { button, connection, LIST_PATHS, NOT_HELD, rows, violationsOn } from "./support/pages";
import { expect, test } from "./support/test";

let server: Awaited<ReturnType<typeof startHoldfast>>;

test.beforeAll(async () => {
  server = await startHoldfast(["--snapshot", fileURLToPath(new URL("ungated-snapshot", import.meta.url))]);
});
test.afterAll(() => server.stop());
test.beforeEach(({ page }) => page.goto(server.url));

test("without a gate, every page says that nothing is being held", async ({ page }) => {
  for (const path of ["/", ...LIST_PATHS]) {
    await page.goto(new URL(path, server.url).href);
    await expect(page.getByRole("banner")).toContainText(/Nothing is being held.*Read-only snapshot/);
    await expect(connection(page)).toHaveText("Snapshot");
  }
});

test("a snapshot shows what is not held, and decides nothing", async ({ page }) => {
  await page.getByRole("link", { name: "Review and decide" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("This change will delete till");
  await expect(rows(page, "Releases")).toContainText(NOT_HELD);
  await expect(button(page, /^Rescue/)).toBeDisabled();
  await expect(button(page, /^Rescue/)).toHaveAccessibleDescription(/Unavailable/);
  await expect(button(page, "Block")).toHaveCount(0);
  expect(await violationsOn(page)).toEqual([]);
});
