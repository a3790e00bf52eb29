import { fileURLToPath } from "node:url";
import { startHoldfast } from "./support/holdfast";
import { button, connection, NOT_HELD, openSection, rows, SECTIONS, violationsOn } from "./support/pages";
import { expect, test } from "./support/test";

let server: Awaited<ReturnType<typeof startHoldfast>>;

test.beforeAll(async () => {
  server = await startHoldfast(["--snapshot", fileURLToPath(new URL("ungated-snapshot", import.meta.url))]);
});
test.afterAll(() => server.stop());
test.beforeEach(({ page }) => page.goto(server.url));

test("without a gate, every page says that nothing is being held", async ({ page }) => {
  for (const name of SECTIONS) {
    await openSection(page, name);
    await expect(page.getByRole("banner")).toContainText(/Nothing is being held.*Read-only snapshot/);
    await expect(connection(page)).toHaveText("Snapshot");
  }
  await openSection(page, "Upgrades");
  await expect(page.getByText("Upgrades are not being held")).toBeVisible();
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
