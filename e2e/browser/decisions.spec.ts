import { contentsOf } from "./support/clusters";
import {
  AUDIT_LOG,
  button,
  connection,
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
  violationsOn,
  WIKI,
} from "./support/pages";
import { expect, test } from "./support/test";

const CONFLICT = "This changed while you were looking";
const MONITORING = "cattle-monitoring-system";

// Each test starts from what the one before it decided.
test.describe.configure({ mode: "serial" });

test("one admin blocks one cluster, and two others with an older view must review again", async ({ page, context }) => {
  const behind = await context.newPage();
  await behind.route("**/api/events", () => {});
  await openDeletion(behind, LONGHORN);

  const reviewing = await context.newPage();
  await openDeletion(reviewing, LONGHORN);
  await selectOnly(reviewing, "Releases", "longhorn");
  const dialog = await openDialog(reviewing, "Approve 2 deletions");
  await reasonField(dialog).fill("Moving to other storage");
  await nameField(dialog, "longhorn").fill("longhorn");
  await expect(button(dialog, "Approve")).toBeEnabled();

  await openDeletion(page, LONGHORN);
  await selectOnly(page, "Clusters", "prod-1");
  await page.getByRole("textbox", { name: "Reason for blocking" }).fill("The database lives here");
  const posts = postsFrom(page);
  await button(page, "Block 4 deletions").evaluate((block: HTMLElement) => [block.click(), block.click()]);
  await expect(rows(page, "Releases", "The database lives here")).toHaveCount(4);
  await expect(page.getByRole("main")).toContainText(/^Held: 4 of 8Blocked: 4 of 8/);
  expect(posts).toHaveLength(1);

  const answer = behind.waitForResponse("**/api/decisions");
  await button(behind, "Block 8 deletions").click();
  expect((await answer).status()).toBe(409);
  await expect(region(behind, "Decide").getByRole("alert")).toContainText(CONFLICT);
  await expect(rows(behind, "Releases", "prod-2")).toHaveText(Array(4).fill(/^Held/));

  await expect(dialog.getByRole("alert")).toContainText(CONFLICT);
  await expect(button(dialog, "Approve")).toBeDisabled();
  expect(await violationsOn(reviewing)).toEqual([]);
  await button(dialog, "Review again").click();
  await expect(dialog).toContainText("The database lives here");
  await expect(nameField(dialog, "longhorn")).toBeEmpty();
});

test("blocking takes one click, and other pages follow without a reload", async ({ page, context }) => {
  const watching = await context.newPage();
  await watching.goto("/deletions");
  await expect(connection(watching)).toHaveText("Live");
  await expect(rows(watching, "Pending deletions", LONGHORN)).toHaveText(/^Held/);

  await openDeletion(page, LONGHORN);
  await expect(page.getByRole("checkbox", { name: "prod-1" })).not.toBeChecked();
  const posts = postsFrom(page);
  await button(page, /^Block/).dblclick();
  await expect(rows(page, "Releases")).toHaveText(Array(4).fill(/^Blocked.*prod-2/));
  expect(posts).toHaveLength(1);
  await expect(page.getByText("It stays held until you end its cause")).toBeVisible();
  await expect(rows(watching, "Pending deletions", LONGHORN)).toHaveText(/^Blocked/);
  expect(await violationsOn(page)).toEqual([]);
});

test("approving data loss needs the name typed, and then really uninstalls", async ({ page }) => {
  expect(await contentsOf("prod-2", "wiki")).toEqual({
    releases: ["wiki"],
    deployments: ["wiki"],
    claims: ["wiki-pages"],
  });
  await openDeletion(page, WIKI);
  const dialog = await openDialog(page, "Approve");
  const approve = button(dialog, "Approve 1 deletion");
  await expect(dialog.getByRole("listitem").filter({ hasText: "wiki/wiki-pages" })).toContainText("2 GiB");
  await reasonField(dialog).fill("The wiki has moved");
  await nameField(dialog, "wiki").fill("wik");
  await expect(approve).toBeDisabled();
  await expect(approve).toHaveAccessibleDescription("Type wiki to confirm.");
  await nameField(dialog, "wiki").fill("wiki");
  const url = page.url();
  await approve.click();

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("What became of wiki");
  await expect(rows(page, "Outcomes")).toHaveText([/^Deleted.*prod-2.*Approved by.*The wiki has moved.*as approved/]);
  await expect(rows(page, "Objects now", "wiki/wiki-pages")).toHaveText([/^Gone.*PersistentVolumeClaim/]);
  expect(await violationsOn(page)).toEqual([]);
  await expect.poll(() => contentsOf("prod-2", "wiki")).toEqual({ releases: [], deployments: [], claims: [] });
  await page.getByRole("link", { name: "See what happened in the history" }).click();
  await expect(rows(page, "Events", "The wiki has moved")).toHaveText(/Approved.*wiki.*prod-2/);
  await rows(page, "Events", "The wiki has moved").getByRole("link", { name: "wiki" }).click();
  await expect(page).toHaveURL(url);
});

test("an approval for one release on one cluster leaves the others held", async ({ page }) => {
  await openDeletion(page, LONGHORN);
  await selectOnly(page, "Clusters", "prod-2");
  await selectOnly(page, "Releases", "rancher-monitoring");
  const dialog = await openDialog(page, "Approve 1 deletion");
  await reasonField(dialog).fill("This site is monitored centrally");
  await nameField(dialog, "rancher-monitoring").fill("rancher-monitoring");
  await button(dialog, "Approve 1 deletion").click();

  await expect(rows(page, "Releases")).toHaveCount(7);
  await expect(region(page, "Decide")).toContainText("0 of 7 selected");
  await expect(button(page, /^Approve/)).toBeDisabled();
  await expect
    .poll(() => contentsOf("prod-2", MONITORING))
    .toMatchObject({ releases: ["rancher-monitoring-crd"], deployments: [] });
  expect((await contentsOf("prod-1", MONITORING)).releases).toContain("rancher-monitoring");
});

test("keeping a release ends its hold and leaves its workloads", async ({ page }) => {
  const { deployments, claims } = await contentsOf("prod-1", MONITORING);
  expect(deployments).toContain("rancher-monitoring-grafana");
  await openDeletion(page, LONGHORN);
  await selectOnly(page, "Releases", "rancher-monitoring");
  const dialog = await openDialog(page, "Keep 1 release");
  await expect(dialog).toContainText("Fleet stops managing");
  await expect(dialog).toContainText("The objects stay, and will no longer be updated or repaired");
  await reasonField(dialog).fill("Managed by hand from now on");
  await button(dialog, "Keep 1 release").click();

  await expect(rows(page, "Releases")).toHaveCount(6);
  await expect(rows(page, "Outcomes", "Managed by hand")).toHaveText([/^Kept.*rancher-monitoring.*prod-1/]);
  expect(await contentsOf("prod-1", MONITORING)).toMatchObject({ deployments, claims });
  await page.goto("/history?kind=kept");
  await expect(rows(page, "Events")).toHaveText([/rancher-monitoring.*prod-1/]);
});

test("a decision that failed or came too late says so, also when its answer is lost", async ({ page }) => {
  await openDeletion(page, AUDIT_LOG);
  const dialog = await openDialog(page, "Rescue 1 release");
  await reasonField(dialog).fill("The auditors need it");
  await page.route("**/api/decisions", (route) => route.fulfill({ status: 424, json: { error: "It failed on" } }));
  await button(dialog, "Rescue 1 release").click();
  await expect(dialog.getByRole("alert")).toHaveText(/The decision failed.*It failed on/);
  await page.route("**/api/decisions", (route) => route.abort());
  await page.route("**/api/decisions/*", (route) => route.fulfill({ status: 409, json: { error: "Too late" } }));
  await button(dialog, "Rescue 1 release").click();
  await expect(dialog.getByRole("alert")).toContainText("Too late");
});

test("a rescue takes away the danger of what is not held, also when its answer is lost", async ({ page }) => {
  await page.route("**/api/decisions", (route) => route.fetch().then(() => route.abort()));
  await openDeletion(page, AUDIT_LOG);
  const dialog = await openDialog(page, "Rescue 1 release");
  await reasonField(dialog).fill("The auditors need it");
  await button(dialog, "Rescue 1 release").click();
  await expect(dialog).toHaveCount(0);
  await expect(page.getByText(NOT_HELD)).toHaveCount(0);
  await expect(rows(page, "Outcomes")).toHaveText([/^Rescued.*audit-log.*The auditors need it/]);
  await page.goto("/history?kind=rescued");
  await expect(rows(page, "Events")).toHaveText([/audit-log.*The auditors need it/]);
});

// Last, so that the agents have had every chance to uninstall it.
test("Longhorn and its volumes are still there, and the history says who blocked it and why", async ({ page }) => {
  for (const cluster of ["prod-1", "prod-2"]) {
    expect((await contentsOf(cluster, "longhorn-system")).releases).toEqual(["longhorn-crd", "longhorn"]);
    expect((await contentsOf(cluster, "databases")).claims).toContain("data-postgres-0");
  }
  const { user } = await (await page.request.get("/api/status")).json();
  await page.goto("/history?kind=blocked&q=database");
  await expect(rows(page, "Events")).toHaveText([/longhorn.*prod-1.*The database lives here/]);
  await expect(rows(page, "Events").getByRole("cell").last()).toHaveText(user);
});
