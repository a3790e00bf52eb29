import { CHECKOUT, noiseSwitch, openDrift, position } from "./support/diff";
import {
  AUDIT_LOG,
  button,
  connection,
  LIST_PATHS,
  LONGHORN,
  openDeletion,
  openDialog,
  violationsOn,
} from "./support/pages";
import { expect, test } from "./support/test";

const PATHS = ["/", ...LIST_PATHS, "/deletions/over"];

for (const colorScheme of ["light", "dark"] as const) {
  test.describe(colorScheme, () => {
    test.use({ colorScheme });

    test("every page passes axe", async ({ page }) => {
      for (const path of PATHS) {
        await page.goto(path);
        await expect(connection(page)).toHaveText("Live");
        expect(await violationsOn(page), path).toEqual([]);
      }
    });

    for (const [headline, verbs] of [
      [LONGHORN, ["Approve", "Keep"]],
      [AUDIT_LOG, ["Rescue"]],
    ] as const) {
      test(`"${headline}" and its dialogs pass axe`, async ({ page }) => {
        await openDeletion(page, headline);
        expect(await violationsOn(page)).toEqual([]);
        for (const verb of verbs) {
          const dialog = await openDialog(page, new RegExp(`^${verb}`));
          await expect(dialog).toBeVisible();
          expect(await violationsOn(page), verb).toEqual([]);
          await button(dialog, "Cancel").click();
        }
      });
    }

    test("the diff, the values and the hooks pass axe", async ({ page }) => {
      await openDrift(page, CHECKOUT);
      await noiseSwitch(page).check();
      await expect(position(page)).toHaveText(/ of \d\d$/);
      expect(await violationsOn(page), "drift").toEqual([]);
      for (const [link, title] of [
        ["revision 2", /^Values/],
        ["Hooks", /^Hooks/],
      ] as const) {
        await page.getByRole("link", { name: link }).click();
        await expect(page).toHaveTitle(title);
        await expect(position(page)).toHaveText(/^1 of/);
        expect(await violationsOn(page), link).toEqual([]);
      }
    });

    test("the list of shortcuts passes axe", async ({ page }) => {
      await page.goto("/clusters");
      await expect(connection(page)).toHaveText("Live");
      await button(page, "Keyboard shortcuts").click();
      await expect(page.getByRole("dialog")).toBeVisible();
      expect(await violationsOn(page)).toEqual([]);
    });
  });
}

test("no page is wider than a phone", async ({ page }) => {
  const width = 375;
  await page.setViewportSize({ width, height: 700 });
  await openDeletion(page, LONGHORN);
  for (const path of [page.url(), ...PATHS]) {
    await page.goto(path);
    await expect(connection(page)).toHaveText("Live");
    expect(await violationsOn(page), path).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(width);
  }
});

test("on a phone, a diff is inline and fits", async ({ page }) => {
  const width = 375;
  await page.setViewportSize({ width, height: 700 });
  await openDrift(page, CHECKOUT);
  await expect(button(page, "Inline")).toHaveAttribute("aria-pressed", "true");
  expect(await violationsOn(page)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
});
