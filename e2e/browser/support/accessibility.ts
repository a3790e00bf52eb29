import { violationsOn } from "./pages";
import { expect } from "./test";

export const PHONE = { width: 375, height: 700 };
/** A theme changes nothing but colours. */
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

async function switchTheme(page, colorScheme) {
  await page.emulateMedia({ colorScheme });
  await expect(page.locator("html")).toHaveCSS("color-scheme", colorScheme);
  await expect(page.locator(`.monaco-editor.${colorScheme === "dark" ? "vs" : "vs-dark"}`)).toHaveCount(0);
}

/** Checks what is open in both themes, without loading it again. */
export async function passesAxe(page, what: string) {
  expect(await violationsOn(page), what).toEqual([]);
  await switchTheme(page, "dark");
  expect(await violationsOn(page, COLOUR_RULES), `${what}, dark`).toEqual([]);
  await switchTheme(page, "light");
}

export async function onPhone(page, check: () => Promise<void>) {
  const desktop = page.viewportSize();
  await page.setViewportSize(PHONE);
  await check();
  await page.setViewportSize(desktop);
}

/** A table scrolls in a box of its own, so it could hide a column while the page fits. */
export async function fits(page, what: string) {
  const tooWide = () =>
    [document.documentElement, ...document.querySelectorAll(":has(> table)")]
      // It has a column for each cluster or bundle, so no window is wide enough.
      .filter((box) => box.ariaLabel !== "What runs where")
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => box.ariaLabel ?? "the page");
  await expect.poll(() => page.evaluate(tooWide), what).toEqual([]);
}

export async function passesAxeAndFits(page, what: string) {
  await passesAxe(page, what);
  await onPhone(page, async () => {
    await fits(page, what);
    expect(await violationsOn(page), `${what}, on a phone`).toEqual([]);
  });
}
