import type { Route } from "@playwright/test";
import {
  AUDIT_LOG,
  button,
  LONGHORN,
  NOT_HELD,
  nameField,
  openDeletion,
  openDialog,
  postsFrom,
  reasonField,
  region,
  rows,
  selectOnly,
  WIKI,
} from "./support/pages";
import { expect, test } from "./support/test";

test("the overview leads with Longhorn and what goes with it", async ({ page }) => {
  await page.goto("/");
  const urgent = region(page, "Most urgent");
  await expect(urgent.getByRole("heading", { level: 2 })).toHaveText(LONGHORN);
  await expect(urgent).toContainText("On prod-1, prod-2, for the releases");
  await expect(urgent).toContainText("rancher-monitoring");
  const lines = urgent.getByRole("listitem");
  await expect(lines.filter({ hasText: "databases/data-postgres-0 on prod-1" })).toContainText("200 GiB");
  await expect(lines.filter({ hasText: "databases/postgres on prod-1" })).toContainText("Broken");
  await expect(region(page, "Unread clusters")).toContainText("edge-1");
  await expect(page.getByRole("banner")).toContainText("Demo:");

  await urgent.getByRole("link", { name: "Review and decide" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(LONGHORN);
});

test("the detail shows the combined radius as a picture and as a list, counts as the server does, and follows a selection", async ({
  page,
}) => {
  await page.goto("/deletions");
  const row = rows(page, "Pending deletions", LONGHORN);
  const summary = await row.getByText(/volumes \(/).innerText();
  const [, ...figures] = /(\d+) volumes \((.+)\), (\d+) workloads, (\d+) objects/.exec(summary) ?? [];
  await row.getByRole("link", { name: LONGHORN, exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(LONGHORN);
  const shown = await region(page, "Blast radius").getByRole("definition").allInnerTexts();
  expect(shown.map((figure) => figure.replace("≥ ", ""))).toEqual(["2", ...figures]);

  const nodes = page.getByRole("figure", { name: "Blast radius" }).getByRole("listitem");
  await expect(nodes.filter({ hasText: /^data-postgres/ })).toContainText("500 GiB");
  await expect(nodes.filter({ hasText: /^databases\/postgres/ }).first()).toContainText(
    /Broken.*Follows from.*data-postgres/,
  );
  await expect(rows(page, "Volumes", "data-postgres-0", "prod-2")).toHaveText(
    /100 GiB.*backed up 9 days ago.*StatefulSet postgres/,
  );
  await expect(rows(page, "Volumes", "no backup").first()).toBeVisible();
  await expect(region(page, "Hooks")).toContainText(/longhorn-manager uninstall/);

  await page.getByRole("combobox", { name: "Outcome" }).selectOption("destroyed");
  await page.getByRole("searchbox", { name: "Search objects" }).fill("data-postgres-1");
  await expect(page).toHaveURL(/q=data-postgres-1/);
  await page.reload();
  await expect(rows(page, "Objects")).toHaveText([/Destroyed.*PersistentVolumeClaim.*prod-1.*200 GiB/]);

  // A selection narrows the plan and the decision, and survives a reload.
  await selectOnly(page, "Clusters", "prod-2");
  await selectOnly(page, "Releases", "longhorn");
  await expect(page).toHaveURL(/clusters=.*prod-2.*releases=.*longhorn/);
  await page.reload();
  await expect(button(page, "Block 1 deletion")).toBeEnabled();
  await expect(rows(page, "Volumes", "prod-2").first()).toBeVisible();
  await expect(rows(page, "Volumes", "prod-1")).toHaveCount(0);

  const keeping = await openDialog(page, "Keep 1 release");
  await expect(keeping).toContainText(/longhorn-crd destroys 5 volumes \(.*\) on prod-2 even if longhorn stays/);
  await button(keeping, "Cancel").click();

  await page.getByRole("checkbox", { name: "prod-2" }).uncheck();
  const approve = button(page, "Approve");
  await approve.focus();
  await expect(approve).toBeFocused();
  await expect(approve).toBeDisabled();
  await expect(approve).toHaveAccessibleDescription("Select a cluster and a release first.");
});

test("what is not held says so, and offers the rescue in place of Block", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openDeletion(page, AUDIT_LOG);
  await expect(rows(page, "Releases").getByText(NOT_HELD, { exact: true })).toBeVisible();
  await expect(button(page, "Rescue 1 release")).toBeEnabled();
  await expect(button(page, "Block")).toHaveCount(0);
  await button(page, "Copy: Rescue command").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("name=audit-log");
});

test("a plan for a cluster that cannot be read is not shown as complete", async ({ page }) => {
  await openDeletion(page, "This change will delete sensor-gateway");
  await expect(page.getByText("Part of this is unknown")).toBeVisible();
  const [, ...figures] = await region(page, "Blast radius").getByRole("definition").allInnerTexts();
  expect(figures).toEqual(Array(4).fill(expect.stringMatching(/^(≥|Unknown)/)));
});

test("the approval stays open while it is sent, keeps what was typed, and is never sent later", async ({
  page,
  context,
}) => {
  await openDeletion(page, WIKI);
  const sent = new Promise<Route>((resolve) => page.route("**/api/decisions", resolve));
  const dialog = await openDialog(page, "Approve");
  await reasonField(dialog).fill("Retired");
  await nameField(dialog, "wiki").fill("wiki");
  await button(dialog, "Approve 1 deletion").click();
  await expect(button(dialog, "Cancel")).toBeDisabled();
  await page.keyboard.press("Escape");

  await (await sent).fulfill({ status: 403, json: { error: "You may not create <b>decisions</b>" } });
  await expect(dialog.getByRole("alert")).toContainText("You may not create <b>decisions</b>");
  await expect(reasonField(dialog)).toHaveValue("Retired");
  await expect(button(dialog, "Approve 1 deletion")).toBeEnabled();

  await page.unroute("**/api/decisions");
  const posts = postsFrom(page);
  await context.setOffline(true);
  await button(dialog, "Approve 1 deletion").click();
  await expect(dialog.getByRole("alert")).toContainText("It is not known whether your decision counts");
  await context.setOffline(false);
  await expect(dialog.getByRole("alert")).toContainText("Your decision has not been stored");
  expect(posts).toHaveLength(1);
});
