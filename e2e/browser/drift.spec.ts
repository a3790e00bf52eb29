import { kubectl } from "./support/clusters";
import {
  answersTo,
  CHECKOUT,
  DRIFTED,
  differences,
  lines,
  noiseSwitch,
  openDrift,
  position,
  search,
} from "./support/diff";
import { button, patchAnswer, region, rows, WIKI } from "./support/pages";
import { expect, test } from "./support/test";

test("Drift lists only what changed, and a row opens desired against live, with who changed it", async ({ page }) => {
  const scripts = answersTo(page, (url) => url.endsWith(".js"));
  await page.goto("/");
  await expect(region(page, "Drift")).toContainText(CHECKOUT);
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Drift" }).click();
  await expect(rows(page, DRIFTED)).toHaveCount(6);
  for (const row of [
    /Missing.*Service checkout\/checkout.*prod-2/,
    /Modified.*Deployment checkout\/checkout.*prod-1, prod-2.*image of container \w+: 2.4.0 → 2.4.1-hotfix.*kubectl-set/,
    /Modified.*Secret checkout\/checkout-payments.*prod-1.*apiKey/,
    /Modified.*ServiceAccount checkout\/checkout-migrator.*Not reported by Fleet.*Hook/,
    /ConfigMap telemetry\/forwarder.*edge-1.*Live values unknown/,
    /Added To.*Deployment search\/search.*prod-2.*Not reported by Fleet/,
  ])
    await expect(rows(page, DRIFTED).filter({ hasText: row })).toHaveCount(1);
  await expect(region(page, "Coverage")).toContainText(/Checked \d+ objects on 3 of 4 clusters.*Not checked.*edge-1/);
  expect(await scripts()).not.toContain("monaco-diff-editor");

  await page.getByRole("link", { name: CHECKOUT }).click();
  await expect(position(page)).toHaveText("1 of 1");
  await expect(region(page, "Diff")).toContainText(/Desired, revision 2.*Live on .*prod-1/);
  await expect(lines(page, "original")).toContainText("example/checkout:2.4.0");
  await expect(lines(page, "modified")).toContainText("example/checkout:2.4.1-hotfix");
  await expect(region(page, "Diff").locator(".line-insert")).toHaveCount(1);
  await expect(region(page, "Diff")).toContainText(/\d+ hidden lines/);
  await expect(differences(page)).toHaveText([
    /^image of container \w+: 2.4.0 → 2.4.1-hotfix.*kubectl-set, at or before .*\d\d:\d\d/,
  ]);
  expect(await scripts()).toContain("monaco-diff-editor");
});

test("the noise shows with its reasons, changes are stepped through, and the layout is remembered", async ({
  page,
}) => {
  await openDrift(page, CHECKOUT);
  await noiseSwitch(page).check();
  await expect(position(page)).toHaveText(/^\d+ of \d\d$/);
  const at = Number.parseInt(await position(page).innerText(), 10);
  await expect(differences(page)).toHaveAttribute("aria-current", "true");
  // Reasons wrap on the right side only, and the sides must stay level all the same.
  const topOf = async (side) =>
    (
      await lines(page, side)
        .locator(".view-line", { hasText: /image:\sexample/ })
        .boundingBox()
    )?.y ?? Number.NaN;
  await expect.poll(async () => (await topOf("original")) - (await topOf("modified"))).toBe(0);
  await page.keyboard.press("n");
  await button(page, "Next change").click();
  await expect(position(page)).toHaveText(new RegExp(`^${at + 2} of`));
  await page.getByRole("textbox", { name: "Live on" }).press("p");
  await expect(position(page)).toHaveText(new RegExp(`^${at + 1} of`));

  await button(region(page, "Noise"), /hostNetwork/).click();
  await expect(lines(page, "original")).toContainText(/hostNetwork:\sfalse\s+←\sEquivalent/);
  await button(page, "Inline").click();
  await expect(lines(page, "modified")).toContainText(/↓\sLine\s\d+\.\sEquivalent/);
  await expect(page).toHaveURL(/noise=true&mode=inline/);

  await openDrift(page, CHECKOUT);
  await expect(button(page, "Inline")).toHaveAttribute("aria-pressed", "true");
  await expect(page.locator(".monaco-diff-editor")).not.toContainClass("side-by-side");
});

test("a fold stays open through a check that finds the same, and two clusters are compared", async ({ page }) => {
  await openDrift(page, CHECKOUT);
  await expect(lines(page, "modified")).not.toContainText("matchLabels");
  await page.locator(".editor.modified").getByTitle("Show Unchanged Region").first().click();
  await expect(lines(page, "modified")).toContainText("matchLabels");
  const checked = page.getByRole("main").locator("time");
  const before = await checked.getAttribute("datetime");
  await button(page, "Check again").click();
  await expect(checked).not.toHaveAttribute("datetime", before);
  await expect(lines(page, "modified")).toContainText("matchLabels");

  await search(page, "Cluster", "prod-2");
  await expect(region(page, "Diff")).toContainText(/Live on \S*prod-2/);
  await search(page, "Compare with", "prod-1");
  await expect(differences(page)).toHaveText([/^env CURRENCY of container.*prod-2"USD".*prod-1"EUR"/]);
  await expect(lines(page, "modified")).toContainText("EUR");
  await expect(page).toHaveURL(/cluster=.*prod-2&against=.*prod-1/);
});

test("what is missing or unknown is not shown as equal or unset", async ({ page }) => {
  await openDrift(page, "Service checkout/checkout");
  await expect(page.getByText("One side is absent")).toBeVisible();
  await openDrift(page, "ConfigMap telemetry/forwarder");
  await expect(differences(page)).toHaveText([/flushSeconds.*Desired"60".*Liveunknown.*Byunknown/]);
});

test("a Secret shows which key changed, and no value reaches the browser", async ({ page }) => {
  const answers = answersTo(page, (url) => !url.includes("/_next/"));
  await page.goto("/drift?q=Secret");
  await page.getByRole("link", { name: "Secret checkout/checkout-payments" }).click();
  await expect(differences(page)).toHaveText([/^key apiKey: a secret value changed.*masked-.*masked-.*kubectl-patch/]);
  await expect(page.getByText("Secret values are masked.")).toBeVisible();
  await noiseSwitch(page).check();
  await search(page, "Compare with", "prod-2");
  await expect(differences(page)).toHaveText([/^key apiKey.*prod-1.*prod-2/]);
  await page.getByRole("link", { name: "revision 2" }).click();
  await expect(differences(page).filter({ hasText: "password" })).toContainText("masked-");
  await button(page, "Chart defaults").click();
  await expect(differences(page).filter({ hasText: "password" })).toContainText("Default");
  await page.getByRole("link", { name: "Hooks" }).click();
  await expect(position(page)).toHaveText(/^1 of/);

  const seen = (await answers()) + (await page.content());
  expect(seen).toContain("/data/apiKey");
  for (const start of ["demo-key-", "demo-passwor"]) {
    expect(seen).not.toContain(start);
    expect(seen).not.toContain(btoa(start));
  }
});

test("a false alarm comes with the snippet that quiets it, and a dead rule with its fix", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("/bundles?q=search");
  await page.getByRole("link", { name: "See drift of services-search" }).click();
  await expect(rows(page, DRIFTED)).toHaveText([/Deployment search\/search/]);
  await page.getByRole("link", { name: "Ignore rules 1" }).click();
  await expect(rows(page, "Faulty rules")).toHaveText([/services-search.*op: remove.*jsonPointers/s]);

  await page.getByRole("link", { name: "Fleet's false alarms 1" }).click();
  await rows(page, "False alarms", "prod-1").getByRole("link").first().click();
  await expect(differences(page, "Noise").filter({ hasText: /^replicas/ })).toContainText("Set by a controller");
  await button(region(page, "Quiet this alarm"), "Copy").click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^# Add this to comparePatches.*\n- apiVersion.*name: search.*jsonPointers:.*\/spec\/replicas/s);
});

test("an edit appears by itself and as text, and its page says when it is gone", async ({ page }) => {
  const markup = "<img src=x>![](http://127.0.0.1/x)";
  const annotate = (note: string) => kubectl("prod-1", "-n", "checkout", "annotate", "service/checkout", note);
  await page.goto("/clusters");
  await page.getByRole("link", { name: "See drift of prod-1" }).click();
  await expect(rows(page, DRIFTED)).toHaveCount(3);
  await annotate(`note=${markup}`);
  try {
    await rows(page, DRIFTED, "Added To", "kubectl-annotate").getByRole("link").first().click();
    await expect(differences(page)).toContainText([markup]);
    await expect(lines(page, "modified")).toContainText(/<img\ssrc=x>/);
    await expect(page.locator("main img")).toHaveCount(0);
  } finally {
    await annotate("note-");
  }
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("This drift is no longer listed");
});

test("no drift is said only of what was checked", async ({ page }) => {
  const whole = { clusters: 4, checked: 4, checking: 0, objects: 90, unread: [], unreadClusters: 0 };
  for (const [gap, said] of [
    [{ checked: 3, checking: 1 }, "Still checking"],
    [
      { checked: 3, unread: [{ cluster: "edge-1", reason: "No route" }], unreadClusters: 1 },
      "No drift in what was checked",
    ],
    [{}, "No drift"],
  ] as const) {
    await patchAnswer(page, "/api/drift", { rows: [], total: 0, matched: 0, coverage: { ...whole, ...gap } });
    await page.goto("/drift");
    await expect(page.getByText(/^(No drift|Still checking)/)).toHaveText(said);
  }
});

test("the overview shows its deletions while drift has no answer", async ({ page }) => {
  await page.route("**/api/drift", () => {});
  await page.goto("/");
  await expect(rows(page, "Other pending deletions", WIKI)).toBeVisible();
  await expect(region(page, "Drift")).toContainText("Loading");
});
