import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { expect } from "./test";

export const LONGHORN = "This upgrade will delete longhorn";
export const WIKI = "This change will delete wiki";
export const AUDIT_LOG = "This change will delete audit-log";
export const NOT_HELD = "Not held: the agent can uninstall at any moment";

export const LIST_PATHS = ["/deletions", "/drift", "/releases", "/bundles", "/clusters", "/history"];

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

export async function openDeletion(page: Page, headline: string) {
  await page.goto("/deletions");
  await page.getByRole("link", { name: headline, exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(headline);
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

export async function violationsOn(page: Page) {
  await expect(page.getByText(/^Loading .*…$/)).toHaveCount(0);
  const { violations } = await new AxeBuilder({ page }).analyze();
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
