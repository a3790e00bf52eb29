import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { differences, lines, position, search } from "./support/diff";
import { startHoldfast } from "./support/holdfast";
import { button, LONGHORN_FORECAST, openSection, POSTGRES, REPORTS, region, rows } from "./support/pages";
import { expect, test } from "./support/test";
import { headline, openBefore, pickVersion, retype, tryChanges, typeVersion } from "./support/upgrades";

const STALE = "Stale: the changes were edited";

test("a held chart bump shows what it destroys, and the diff of each part", async ({ page }) => {
  await page.goto("/");
  await expect(page.getByRole("link", { name: /^Inbox \d+ to decide$/ })).toBeVisible();
  await rows(page, "Upgrades that wait").getByRole("link", { name: REPORTS }).click();
  await expect(page.getByText("Chart: reports 1.4.0 → reports 2.0.0")).toBeVisible();
  await expect(page.getByText("Before this rolls out").locator("..")).toContainText(/reports-archive.*reports-data/);
  await expect(rows(page, "Volumes")).toHaveText(Array(2).fill(/Destroyed.*reports-archive.*30 GiB/));
  await expect(rows(page, "Changes")).toHaveText([
    /Deleted.*PersistentVolumeClaim reports\/reports-archive/,
    /Changed.*Deployment reports\/reports/,
    /Added.*PersistentVolumeClaim reports\/reports-data/,
    /Changed.*Helm values/,
  ]);
  await expect(differences(page)).toHaveText([/The whole object.*Nowpresent.*Newabsent/]);

  await page.getByRole("radio", { name: "Deployment" }).check();
  await search(page, "Release and cluster", "reports on prod-2");
  await expect(page).toHaveURL(/part=.*on=.*prod-2/);
  await expect(lines(page, "original")).toContainText("example/reports:1.4.0");
  await expect(lines(page, "modified")).toContainText("example/reports:2.0.0");
  await page.getByRole("radio", { name: "Helm values" }).check();
  await expect(differences(page)).toHaveText([/keepDays.*Now365.*New730/]);

  await openSection(page, "Upgrades");
  await expect(page.getByText("Upgrades are not being held")).toHaveCount(0);
  await rows(page, "Pending upgrades", "Held").getByRole("link", { name: POSTGRES }).click();
  const warning = page.getByText("Before this rolls out").locator("..").getByRole("listitem");
  await expect(warning).toHaveText([/PostgreSQL.*postgres on prod-1, prod-2.*Field.*image.*Fix/]);
  await expect(warning.getByRole("link", { name: "postgresql.org" })).toHaveAttribute(
    "href",
    /^https:\/\/www\.postgresql\.org\//,
  );
  await expect(position(page)).toHaveText(/^1 of/);
  await expect(lines(page, "modified")).toContainText("postgres:16.6");
});

test("on Rancher 2.6.6, 2.6.7 will delete longhorn and 2.6.8 will not", async ({ page }) => {
  await openBefore(page);
  await pickVersion(page, "v2.6.7");
  await expect(headline(page)).toHaveText(LONGHORN_FORECAST);
  await expect(page).toHaveURL(/rancher=v2\.6\.7$/);
  const finding = region(page, "Hazards that apply here").getByRole("listitem").first();
  await expect(finding).toContainText(/Will happen.*platform.*Remedy/);
  await expect(finding.getByRole("link", { name: "Source" })).toHaveAttribute(
    "href",
    /^https:\/\/github\.com\/rancher/,
  );
  await expect(rows(page, "Volumes", "data-postgres-0", "prod-1")).toHaveText(/Destroyed.*200 GiB/);
  await expect(rows(page, "Unprotected releases", "platform-longhorn").first()).toBeVisible();

  const downloaded = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export as Markdown" }).click();
  const file = await downloaded;
  expect(file.suggestedFilename()).toMatch(/\.md$/);
  expect(await readFile(await file.path(), "utf8")).toContain(LONGHORN_FORECAST);

  await pickVersion(page, "v2.6.8");
  await expect(region(page, "Result")).toContainText("v2.6.6 → v2.6.8");
  await expect(page.getByRole("main")).not.toContainText(/will delete|Will happen|Destroyed/);

  for (const [version, said] of [
    ["2.6.5", /is a downgrade/],
    ["2.6.99", /does not exist.*v2\.6\.14/],
    ["<b>latest</b>", /not a version/],
  ] as const) {
    await typeVersion(page, version);
    await expect(page.getByRole("main").getByRole("alert")).toContainText(said);
    await expect(region(page, "Result")).toHaveCount(0);
  }
  await typeVersion(page, "9.0.0");
  await expect(region(page, "Result")).toContainText(/Unknown risk.*newer than Holdfast's table/);
});

test("what-if plans an edit, a deletion and a file, and marks an outdated result", async ({ page }) => {
  await page.goto("/upgrades/what-if");
  await button(page, "Try editing Cluster fleet-default/prod-1").click();
  await retype(page, /region:/, "region: eu-south");
  await tryChanges(page);
  await expect(headline(page)).toHaveText("This change will delete status-page");
  await expect(rows(page, "Releases")).toHaveText([/status-page.*prod-1.*Uninstall/]);
  await expect(page.getByText(STALE)).toHaveCount(0);

  await page.getByRole("searchbox", { name: "Cluster, ClusterGroup or GitRepo" }).fill("services");
  await button(page, "Try deleting GitRepo fleet-default/services").click();
  await expect(page.getByText(STALE)).toBeVisible();
  await tryChanges(page);
  await expect(rows(page, "Releases")).toHaveCount(5);
  await expect(rows(page, "Releases", "checkout")).toHaveCount(2);
  await expect(page.getByText(STALE)).toHaveCount(0);

  const broken = { name: "bundles.yaml", mimeType: "text/yaml", buffer: Buffer.from("kind: Bundle\nspec: a: b\n") };
  await page.getByLabel("Choose a file").setInputFiles(broken);
  await button(page, "Try 3 changes").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/line 2/i);
  await expect(region(page, "Result")).toHaveCount(0);

  await openSection(page, "Clusters");
  await expect(rows(page, "Clusters", "prod-1")).toContainText("eu-west");

  await page.goBack();
  await expect(button(page, "Try 3 changes")).toBeEnabled();
  await page.reload();
  await expect(button(page, "Try 3 changes")).toBeEnabled();
});

test("the demo's recording has the held bump with its diff, and answers what-if", async ({ page }) => {
  const recording = fileURLToPath(new URL("../../sandbox/demo/snapshot", import.meta.url));
  const server = await startHoldfast(["--snapshot", recording]);
  try {
    await page.goto(server.url);
    await rows(page, "Upgrades that wait", "Held").getByRole("link", { name: REPORTS }).click();
    await expect(lines(page, "original")).toContainText("reports-archive");
    await expect(button(page, /^Approve/)).toBeDisabled();

    await openSection(page, "Upgrades");
    await page.getByRole("link", { name: "What if" }).click();
    await button(page, "Try deleting GitRepo fleet-default/public").click();
    await tryChanges(page);
    await expect(headline(page)).toHaveText("This change will delete status-page");
    await page.close();
  } finally {
    await server.stop();
  }
});
