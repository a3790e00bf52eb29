import type { Page } from "@playwright/test";
import { button, openDeletion, REPORTS, region } from "./pages";
import { expect } from "./test";

export const openReports = (page: Page) => openDeletion(page, REPORTS, "/upgrades");

export const headline = (page: Page) => region(page, "Result").getByRole("heading");

/** Follows the demo's link to its recording of Rancher 2.6.6. */
export async function openBefore(page: Page) {
  await page.goto("/upgrades");
  await page.getByRole("link", { name: "See the warning before the upgrade" }).click();
  await expect(page.getByRole("form", { name: "Target version" })).toContainText(/Rancher\s*v2\.6\.6.*v0\.3\.9/);
}

export const pickVersion = (page: Page, version: string) =>
  page.getByRole("combobox", { name: "Upgrade to" }).selectOption(version);

export async function typeVersion(page: Page, version: string) {
  await page.getByRole("textbox", { name: "Or type any version" }).fill(version);
  await button(page, "Check").click();
}

/** Types over the line that has `old`, as an admin would. */
export async function retype(page: Page, old: RegExp, typed: string) {
  await region(page, "Changes to try").locator(".view-line", { hasText: old }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.type(typed);
}

export const tryChanges = (page: Page) => button(page, /^Try \d/).click();
