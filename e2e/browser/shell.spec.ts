import { button, connection, LONGHORN, patchAnswer, region, rows } from "./support/pages";
import { expect, test } from "./support/test";

test("the keyboard skips to the content, searches, moves between rows, opens one and its dialog", async ({ page }) => {
  await page.goto("/deletions");
  const links = rows(page, "Pending deletions").locator("a.row-link");
  await expect(links.nth(1)).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Skip to content" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main")).toBeFocused();

  await page.keyboard.type("jj");
  await expect(links.nth(1)).toBeFocused();
  await page.keyboard.press("k");
  await expect(links.first()).toBeFocused();

  await page.keyboard.type("/wiki");
  await expect(page.getByRole("searchbox")).toHaveValue("wiki");
  await expect(links).toHaveCount(1);
  for (const key of ["Escape", "j", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/delete wiki/);

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Next row");
  await page.keyboard.press("Escape");

  // A dialog starts on its text, where Enter confirms nothing, and gives focus back.
  const approve = button(page, /^Approve.*…$/);
  await approve.press("Enter");
  const text = page.getByRole("dialog").getByText(/^This deletes .* on /);
  await expect(text).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(text).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(approve).toBeFocused();
});

test("the theme follows the system until one is chosen, and the choice lasts", async ({ page }) => {
  const html = page.locator("html");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/");
  await expect(html).toHaveCSS("color-scheme", "dark");
  await expect(button(page, "System theme")).toHaveAttribute("aria-pressed", "true");
  await button(page, "Light theme").click();
  await page.reload();
  await expect(html).toHaveCSS("color-scheme", "light");
});

test("a gate that is down or unknown is warned of", async ({ page }) => {
  for (const [state, warning] of [
    ["down", "The gate is down."],
    ["unknown", "It is unknown whether deletions are being held."],
  ] as const) {
    await patchAnswer(page, "/api/status", { gate: { state, detail: "No heartbeat" } });
    await page.goto("/clusters");
    await expect(page.getByRole("banner").getByRole("status").filter({ hasText: warning })).toContainText(
      "No heartbeat",
    );
  }
});

test("until the whole fleet is read, a page shows the progress and none of its content", async ({ page }) => {
  await page.clock.install();
  await patchAnswer(page, "/api/status", { sync: { state: "loading", progress: { read: 9500, total: 25_000 } } });
  await page.goto("/deletions");
  await expect(page.getByRole("progressbar", { name: "9,500 of 25,000 deployments read" })).toBeVisible();
  await expect(page.getByRole("table")).toHaveCount(0);
  await page.unrouteAll({ behavior: "wait" });
  await page.clock.fastForward(15_000);
  await expect(rows(page, "Pending deletions", LONGHORN)).toBeVisible();
});

test("a cluster that stopped answering says when, and a browser with no cookie is told what to open", async ({
  page,
  context,
}) => {
  await page.clock.install();
  const lostAt = new Date(Date.now() - 3 * 3600_000).toISOString();
  await patchAnswer(page, "/api/status", { unread: [{ cluster: "fleet-default/edge", reason: "No answer", lostAt }] });
  await page.goto("/");
  await expect(region(page, "Unread clusters")).toContainText(/edge last read 3 ?h\w* ago/);

  await page.unrouteAll({ behavior: "wait" });
  await expect(connection(page)).toHaveText("Live");
  await context.clearCookies();
  // To the next time that the page asks for the status.
  await page.clock.fastForward(15_000);
  await expect(page.getByRole("banner").getByRole("alert")).toContainText("Open the URL that Holdfast printed");
  await expect(connection(page)).toHaveText("Signed out");
});
