import { fits, onPhone, PHONE, passesAxe, passesAxeAndFits } from "./support/accessibility";
import { CHECKOUT, noiseSwitch, openDrift, position } from "./support/diff";
import {
  AUDIT_LOG,
  button,
  connection,
  LONGHORN,
  LONGHORN_FORECAST,
  openDeletion,
  openDialog,
  openReview,
  openSection,
  openUpgradeIn,
  SECTIONS,
} from "./support/pages";
import { expect, test } from "./support/test";
import { headline, openBefore, openReports, pickVersion, tryChanges } from "./support/upgrades";

test.describe.configure({ mode: "parallel" });

async function dialogPassesAxe(page, verb: string) {
  const dialog = await openDialog(page, new RegExp(`^${verb}`));
  await expect(dialog).toBeVisible();
  await passesAxe(page, verb);
  await onPhone(page, () =>
    expect.poll(() => dialog.evaluate((box) => box.scrollWidth - box.clientWidth), verb).toBe(0),
  );
  await button(dialog, "Cancel").click();
}

test("every list, and the list of shortcuts", async ({ page }) => {
  await page.goto("/deletions/over");
  await expect(connection(page)).toHaveText("Live");
  await passesAxeAndFits(page, "a deletion that is over");
  for (const name of SECTIONS) {
    await openSection(page, name);
    await passesAxeAndFits(page, name);
  }
  await button(page, "Keyboard shortcuts").click();
  await expect(page.getByRole("dialog")).toBeVisible();
  await passesAxe(page, "shortcuts");
});

test("deletions and their dialogs", async ({ page }) => {
  await openDeletion(page, LONGHORN);
  await passesAxeAndFits(page, LONGHORN);
  await dialogPassesAxe(page, "Approve");
  await dialogPassesAxe(page, "Keep");
  await openDeletion(page, AUDIT_LOG);
  await passesAxe(page, AUDIT_LOG);
  await onPhone(page, () => fits(page, AUDIT_LOG));
  await dialogPassesAxe(page, "Rescue");
});

test("a review, and a halted rollout", async ({ page }) => {
  await openReview(page);
  await passesAxeAndFits(page, "a review");
  await openUpgradeIn(page, "halted");
  await expect(position(page)).toHaveText(/^\d of/);
  await passesAxe(page, "a rollout");
  await onPhone(page, () => fits(page, "a rollout"));
});

test("the diff, the values and the hooks", async ({ page }) => {
  await openDrift(page, CHECKOUT);
  await page.setViewportSize(PHONE);
  await expect(button(page, "Inline")).toHaveAttribute("aria-pressed", "true");
  await page.setViewportSize({ width: 1366, height: 800 });
  await noiseSwitch(page).check();
  await expect(position(page)).toHaveText(/ of \d\d$/);
  await passesAxeAndFits(page, "drift");
  for (const [link, title] of [
    ["revision 2", /^Values/],
    ["Hooks", /^Hooks/],
  ] as const) {
    await page.getByRole("link", { name: link }).click();
    await expect(page).toHaveTitle(title);
    await expect(position(page)).toHaveText(/^1 of/);
    await passesAxe(page, link);
    await onPhone(page, () => fits(page, link));
  }
});

test("an upgrade, what-if and a version's report", async ({ page }) => {
  await openReports(page);
  await expect(position(page)).toHaveText(/^1 of/);
  await passesAxeAndFits(page, "an upgrade");
  await dialogPassesAxe(page, "Approve");

  await openSection(page, "Upgrades");
  await page.getByRole("link", { name: "What if" }).click();
  await button(page, "Try editing Cluster fleet-default/prod-1").click();
  await expect(page.getByRole("textbox", { name: "Cluster fleet-default/prod-1" })).toBeAttached();
  await button(page, "Try deleting GitRepo fleet-default/public").click();
  await tryChanges(page);
  await expect(headline(page)).toBeVisible();
  await passesAxeAndFits(page, "what-if");

  await openBefore(page);
  await pickVersion(page, "v2.6.7");
  await expect(headline(page)).toHaveText(LONGHORN_FORECAST);
  await passesAxeAndFits(page, "a version's report");
});
