import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { NAVIGATION, pagesOf } from "@/components/shell/navigation/pages";
import { expect } from "./test";

export const LONGHORN = "This upgrade will delete longhorn, longhorn-crd and 2 more releases";
export const LONGHORN_FORECAST = "This upgrade will delete longhorn, longhorn-crd and 6 more releases";
export const WIKI = "This change will delete wiki";
export const AUDIT_LOG = "This change will delete audit-log";
export const REPORTS = "This upgrade of reports will delete PersistentVolumeClaim reports-archive";
export const POSTGRES = "This upgrade of postgres will leave StatefulSet postgres unable to use its data";
export const NEWSLETTER = "Merging this deletes newsletter on 1 cluster";
export const NOT_HELD = "Not held: the agent can uninstall at any moment";

export const SECTIONS = NAVIGATION.flatMap(pagesOf).map(({ label }) => label);

export const connection = (page: Page) => page.getByRole("status", { name: "Connection" });
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const button = (within: Page | Locator, name: string | RegExp) => within.getByRole("button", { name });

/** The body rows of a table that hold every one of `texts`. */
export function rows(page: Page, table: string, ...texts: string[]): Locator {
  const all = page
    .getByRole("table", { name: table, exact: true })
    .getByRole("row")
    .filter({ has: page.getByRole("cell") });
  return texts.reduce((found, hasText) => found.filter({ hasText }), all);
}

export async function openSection(page: Page, name: string) {
  const navigation = page.getByRole("navigation", { name: "Main" });
  const group = NAVIGATION.find((entry) => "pages" in entry && entry.pages.some(({ label }) => label === name));
  const opener = group && button(navigation, group.label);
  // A click before the page's scripts have run opens nothing.
  if (opener)
    await expect(async () => {
      await opener.click();
      await expect(opener).toHaveAttribute("aria-expanded", "true", { timeout: 2_000 });
    }).toPass();
  await navigation.getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(new RegExp(`${name}$`, "i"));
}

/** Saves loading the list's own page, whose links have tests of their own. */
async function pathOf(page: Page, list: string, isWanted: (row) => boolean) {
  const find = async () => (await (await page.request.get(`/api${list}`)).json()).rows?.find(isWanted)?.id;
  let id: string | undefined;
  await expect(async () => {
    id = await find();
    expect(id).toBeDefined();
  }).toPass({ timeout: 45_000 });
  return `${list}/${id}`;
}

export async function openDeletion(page: Page, headline: string, list = "/deletions") {
  await page.goto(await pathOf(page, list, (row) => row.headline === headline));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(headline);
}

export async function openUpgradeIn(page: Page, state: "halted" | "frozen", query = "") {
  await page.goto((await pathOf(page, "/upgrades", (row) => row.state === state)) + query);
  await expect(region(page, "Decide")).toBeVisible();
}

export async function openReview(page: Page) {
  await page.goto(await pathOf(page, "/reviews", (row) => row.headline === NEWSLETTER));
  await expect(region(page, "Decide")).toBeVisible();
}

export async function selectOnly(page: Page, group: "Clusters" | "Releases", name: string) {
  const picker = region(page, "Decide").getByRole("group", { name: group });
  await button(picker, "Select none").click();
  await picker.getByRole("checkbox", { name, exact: true }).check();
}

export async function openDialog(page: Page, name: string | RegExp) {
  await button(region(page, "Decide"), name).click();
  return page.getByRole("dialog");
}

export const reasonField = (dialog: Locator) => dialog.getByRole("textbox", { name: "Reason" });
export const nameField = (dialog: Locator, name: string) => dialog.getByRole("textbox", { name: `Type ${name} to` });

/** Of all rules, or of `rules` alone. */
export async function violationsOn(page: Page, rules?: string[]) {
  await expect(page.getByText(/^Loading .*…$/)).toHaveCount(0);
  // No page has frames, so axe needs no second page to gather their results in.
  // It would otherwise compile its megabyte of source anew for each run, twice.
  const axeSource = (await page.evaluate(() => "axe" in window)) ? ";" : undefined;
  const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ["violations"] });
  const { violations } = await (rules ? axe.withRules(rules) : axe).analyze();
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}

/** Serves the real answer, changed. */
export const patchAnswer = (page: Page, path: string, patch: object) =>
  page.route(
    (url) => url.pathname === path,
    async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, json: { ...(await response.json()), ...patch } });
    },
  );

/** The decisions that the page sends from now on. */
export function postsFrom(page: Page) {
  const posts: unknown[] = [];
  page.on("request", (request) => {
    if (request.url().endsWith("/api/decisions")) posts.push(request.postDataJSON());
  });
  return posts;
}
