import { button, connection, LONGHORN, NEWSLETTER, patchAnswer, REPORTS, region, rows } from "./support/pages";
import { expect, test } from "./support/test";

const title = (page) => page.getByRole("heading", { level: 1 });

test("the inbox has as many rows as its count, and the keyboard reaches a group's pages and any cluster", async ({
  page,
}) => {
  await page.goto("/inbox");
  const navigation = page.getByRole("navigation", { name: "Main" });
  for (const text of [LONGHORN, REPORTS, NEWSLETTER, "Halted"])
    await expect(rows(page, "Waiting changes", text).first()).toBeVisible();
  const count = await rows(page, "Waiting changes").count();
  await expect(navigation.getByRole("link", { name: `Inbox ${count} to decide` })).toBeVisible();
  await expect(page.getByRole("status").filter({ hasText: "More may wait" })).toContainText("edge-1");

  await button(navigation, "Fleet").focus();
  for (const key of ["ArrowDown", "Escape"]) await page.keyboard.press(key);
  await expect(button(navigation, "Fleet")).toBeFocused();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(title(page)).toHaveText("Bundles");
  await expect(button(navigation, "Fleet")).toHaveAttribute("aria-expanded", "false");

  // All of this is typed before the search's code has come.
  await page.keyboard.press("Control+k");
  await page.keyboard.type("prod-2\n");
  await expect(page).toHaveURL("/clusters/fleet-default/prod-2");

  await button(page, "Jump to…").click();
  await page.getByRole("dialog").getByRole("combobox").fill("longhorn-crd prod-1");
  await page.getByRole("option", { name: LONGHORN }).click();
  await expect(title(page)).toHaveText(LONGHORN);
});

test("a page asks each query once, and again only if it had to ask before its stream opened", async ({ page }) => {
  // The test opens the stream itself, and so no change in the demo is told. Nor is anything polled.
  await page.addInitScript(() => {
    window.setInterval = () => 0;
    window.EventSource = class extends EventTarget {
      constructor() {
        super();
        window.stream = this;
        if (location.pathname === "/") setTimeout(() => this.onopen());
      }
      close() {}
    };
  });
  const asked = [];
  page.on("request", (request) => request.url().includes("/api/") && asked.push(new URL(request.url()).pathname));
  await page.goto("/");
  await expect(region(page, "Most urgent")).toContainText("Volumes that lose their data");
  await expect(connection(page)).toHaveText("Live");
  expect(asked).toContain("/api/inbox");
  expect(asked).toEqual([...new Set(asked)]);

  await patchAnswer(page, "/api/inbox", { total: 77 });
  await page.goto("/bundles");
  await expect(page.getByRole("link", { name: "Inbox 77 to decide" })).toBeVisible();
  await patchAnswer(page, "/api/inbox", { total: 0, isComplete: false });
  await page.evaluate(() => window.stream.onopen());
  await expect(page.getByRole("link", { name: "Inbox not fully read" })).toBeVisible();
});

test("someone whose workspaces are not known yet sees the progress, and then the page", async ({ page }) => {
  const headers = { "holdfast-percent-read": "38" };
  await page.route("**/api/**", (route) => route.fulfill({ status: 503, headers, json: { error: "Still reading" } }));
  await page.goto("/deletions");
  await expect(page.getByRole("progressbar", { name: "38% read" })).toBeVisible();
  await expect(page.getByRole("banner").getByRole("alert")).toHaveCount(0);
  await page.unrouteAll({ behavior: "wait" });
  await expect(rows(page, "Pending deletions", LONGHORN)).toBeVisible();
  await expect(connection(page)).toHaveText("Live");
});
