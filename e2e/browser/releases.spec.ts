import { differences, lines, openRelease, position } from "./support/diff";
import { button, rows } from "./support/pages";
import { expect, test } from "./support/test";

const verdict = (page) => page.getByText(/^(No change|\d+ changes?)$/).first();

test("values are compared with an earlier revision, another cluster and the chart's defaults", async ({ page }) => {
  await openRelease(page, "checkout");
  await expect(verdict(page)).toHaveText("4 changes");
  await expect(differences(page).filter({ hasText: "image.tag" })).toContainText(/2\.3\.0.*2\.4\.0/);
  await expect(position(page)).toHaveText("1 of 4");

  await button(page, "Cluster").click();
  await expect(verdict(page)).toHaveText("1 change");
  await expect(differences(page)).toHaveText([/^currency: USD → EUR.*prod-2"USD".*prod-1"EUR"/]);

  await button(page, "Chart defaults").click();
  await expect(differences(page).filter({ hasText: "image.tag" })).toContainText(/latest.*2\.4\.0/);
});

test("Rancher's keys are set apart, between clusters and against a file", async ({ page }) => {
  await openRelease(page, "rancher-logging");
  await button(page, "Cluster").click();
  await expect(verdict(page)).toHaveText("No change");
  await expect(differences(page, "Injected by Rancher")).toHaveText([/clusterId/, /clusterName/]);
  await expect(lines(page, "modified")).toContainText(/clusterName:\sprod-2\s+←\sNoise:\sreally\s"prod-1"/);

  await button(page, "File").click();
  const field = page.getByRole("textbox", { name: "Values, as YAML or JSON" });
  await field.fill("# kept for a month\nretentionDays: 30\n");
  await button(page, /^Compare$/).click();
  await expect(differences(page)).toHaveText([/retentionDays.*File30.*Revision 114/]);
  await page.getByRole("link", { name: "Hooks" }).click();
  await expect(field).toHaveCount(0);
  await page.goBack();
  await expect(field).toHaveValue(/kept for a month/);
  await expect(differences(page)).toHaveText([/^retentionDays: 30 → 14/]);
  const lasting = await page.evaluate(() =>
    JSON.stringify([location.href, history.state, localStorage, sessionStorage]),
  );
  expect(lasting).not.toContain("retention");

  await field.fill("retentionDays: 14\nsize: a: b\nother: 1\n");
  await button(page, /^Compare$/).click();
  await expect(field).toHaveAccessibleDescription(/line 2.*2 \| size: a: b/is);
  await expect(differences(page)).toHaveCount(0);

  const saved = Buffer.from("\uFEFF---\r\n# two weeks\r\n'retentionDays': 14\r\n");
  await page.getByLabel("Choose a file").setInputFiles({ name: "values.yaml", mimeType: "text/yaml", buffer: saved });
  await expect(verdict(page)).toHaveText("No change");
});

test("hooks are listed in Helm's order, and each is compared with the revision before", async ({ page }) => {
  await openRelease(page, "checkout");
  await page.getByRole("link", { name: "Hooks" }).click();
  await expect(rows(page, "Hooks")).toHaveText([
    /Unchanged.*ServiceAccount.*checkout-migrator.*pre-install, pre-upgrade-5before-hook-creationStays.*Succeeded/,
    /Changed.*Job.*checkout-migrate.*before-hook-creation, hook-succeededIs deleted/,
    /Added.*Pod.*checkout-smoke-test.*test/,
  ]);
  await expect(lines(page, "original")).toContainText("example/checkout:2.3.0");
  await expect(lines(page, "modified")).toContainText("example/checkout:2.4.0");

  await page.getByRole("radio", { name: "checkout-smoke-test" }).check();
  await expect(lines(page, "modified")).toContainText("smoke-test");
  await expect(page).toHaveURL(/hook=.*smoke-test/);
});

test("releases are filtered by cluster", async ({ page }) => {
  await page.goto("/releases?q=checkout");
  await expect(rows(page, "Releases")).toHaveCount(2);
  await page.getByRole("combobox", { name: "Cluster" }).selectOption("fleet-default/prod-2");
  await expect(rows(page, "Releases")).toHaveText([/checkout.*prod-2/]);
});
