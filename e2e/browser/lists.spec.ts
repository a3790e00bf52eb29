import type { Route } from "@playwright/test";
import { button, connection, LONGHORN, openSection, patchAnswer, REPORTS, rows, WIKI } from "./support/pages";
import { expect, test } from "./support/test";

const EMPTY = { rows: [], total: 0, matched: 0 };

test("search and filters live in the URL, and a partial list keeps its rows and names the unread cluster", async ({
  page,
}) => {
  await page.goto("/bundles");
  await page.getByRole("searchbox").fill("platform");
  await page.getByRole("combobox", { name: "State" }).selectOption("Pending Deletion");
  await expect(page).toHaveURL("/bundles?q=platform&state=Pending+Deletion");
  await page.reload();
  await expect(page.getByRole("searchbox")).toHaveValue("platform");
  await expect(rows(page, "Bundles")).toHaveText(Array(4).fill(/Pending Deletion.*platform-/));

  await rows(page, "Bundles", "platform-longhorn-crd").getByRole("link", { name: "pending" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(LONGHORN);

  await openSection(page, "Deletions");
  await expect(rows(page, "Pending deletions", WIKI)).toBeVisible();
  await page
    .getByRole("status")
    .filter({ hasText: /Partial.*edge-1/ })
    .getByRole("link")
    .click();
  await expect(rows(page, "Clusters")).toHaveText([/edge-1.*Unread/]);
});

test("paging lives in the URL, a new search starts from the first page, and an empty list says so", async ({
  page,
}) => {
  await patchAnswer(page, "/api/bundles", { total: 500, matched: 500 });
  await page.goto("/bundles");
  const second = page.waitForRequest("**/api/bundles?page=2");
  await button(page, "Next page").click();
  await second;
  await expect(page).toHaveURL("/bundles?page=2");
  await page.getByRole("searchbox").fill("shop");
  await expect(page).toHaveURL("/bundles?q=shop");

  await patchAnswer(page, "/api/history", EMPTY);
  await openSection(page, "History");
  await expect(page.getByText("No history yet")).toBeVisible();
});

test("a list that is loading is not called empty", async ({ page }) => {
  await page.route("**/api/deletions", () => {});
  await page.goto("/");
  await expect(connection(page)).toHaveText("Live");
  await expect(page.getByText("Loading pending deletions…")).toBeVisible();
  await expect(page.getByText("All clear")).toHaveCount(0);
});

test("all clear needs every cluster to be read, and nothing to wait in the inbox", async ({ page }) => {
  await patchAnswer(page, "/api/deletions", EMPTY);
  await page.goto("/");
  await expect(page.getByText("No pending deletions in what could be read")).toBeVisible();
  await expect(page.getByText("All clear")).toHaveCount(0);

  await patchAnswer(page, "/api/status", { unread: [], unreadClusters: 0 });
  await page.reload();
  await expect(rows(page, "Upgrades that wait", REPORTS)).toHaveText(/^Held/);
  await expect(page.getByText("No deletion is pending", { exact: true })).toBeVisible();

  await patchAnswer(page, "/api/inbox", { ...EMPTY, isComplete: true });
  await page.reload();
  await expect(page.getByText("All clear")).toBeVisible();
});

test("a failed list gives the reason and can be tried again, and no match says so", async ({ page }) => {
  await page.route("**/api/events", () => {});
  await page.route("**/api/clusters", (route) => route.fulfill({ status: 500, json: { error: "etcd is full" } }));
  await page.goto("/clusters");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/Could not load clusters.*etcd is full/);
  await page.unroute("**/api/clusters");
  await button(page, "Try again").click();
  await expect(rows(page, "Clusters")).toHaveCount(4);

  await page.getByRole("searchbox").fill("nowhere");
  await expect(page).toHaveURL("/clusters?q=nowhere");
  await expect(page.getByText("No clusters match")).toBeVisible();
  await button(page, "Clear search and filters").click();
  await expect(page).toHaveURL("/clusters");
  await expect(rows(page, "Clusters")).toHaveCount(4);
});

test("a lost stream shows as stale until it is back", async ({ page }) => {
  await page.route("**/api/events", (route) => route.fulfill({ contentType: "text/event-stream", body: ": bye\n\n" }));
  await page.goto("/bundles");
  await expect(connection(page)).toHaveText("Stale");
  await expect(page.getByRole("main").getByText("Stale.")).toBeVisible();
  await expect(rows(page, "Bundles", "apps-shop")).toBeVisible();

  await page.unroute("**/api/events");
  await expect(connection(page)).toHaveText("Live");
  await expect(page.getByText("Stale.")).toHaveCount(0);
});

test("a deletion that is over still says so while it is asked for again", async ({ page }) => {
  const stream = new Promise<Route>((resolve) => page.route("**/api/events", resolve));
  await page.goto("/deletions/over");
  const heading = page.getByRole("heading", { level: 1 });
  await expect(heading).toHaveText("This deletion is no longer pending");
  const askedAgain = new Promise((resolve) => page.route("**/api/deletions/over", resolve));
  await (await stream).fulfill({ contentType: "text/event-stream", body: "event: change\ndata: 1\n\n" });
  await askedAgain;
  await expect(heading).toHaveText("This deletion is no longer pending");
});

test("a row that is opened right after typing opens, and Back finds the search", async ({ page }) => {
  await page.goto("/deletions");
  await expect(rows(page, "Pending deletions", WIKI)).toBeVisible();
  // The page is still on its way when the last key reaches the URL.
  await page.route("**/deletions/*_rsc*", async (route) => {
    await page.waitForTimeout(300);
    await route.continue();
  });
  await page.getByRole("searchbox").evaluate(async (input) => {
    input.focus();
    document.execCommand("insertText", false, "wik");
    while (!location.search) await new Promise((resolve) => setTimeout(resolve));
    document.execCommand("insertText", false, "i");
    [...document.querySelectorAll<HTMLElement>("[data-row] a")].find((link) => /wiki/.test(link.textContent))?.click();
  });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(WIKI);
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("wiki");
});
