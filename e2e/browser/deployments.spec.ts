import { passesAxeAndFits } from "./support/accessibility";
import { region, rows } from "./support/pages";
import { expect, test } from "./support/test";

test("two clicks lead from the overview's red number to a failing pod's reason", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("link", { name: /^\d+ not ready$/ }).click();
  await rows(page, "Deployments", "network-proxy", "is not Ready").getByRole("link").first().click();
  await expect(rows(page, "Failing pods").first()).toContainText("CrashLoopBackOff, last exit code 1");
  await expect(rows(page, "Warning events").first()).toContainText("Back-off restarting");
  await passesAxeAndFits(page, "a deployment");

  await page.getByRole("heading", { level: 1 }).getByRole("link", { name: "network-proxy" }).click();
  await expect(region(page, "Pending changes")).toContainText("Halted");
  await rows(page, "Deployments", "Holdfast holds").getByRole("link", { name: "edge-1", exact: true }).click();
  await expect(page.getByRole("main")).toContainText("What this page shows is what Fleet reports");
});

test("a bundle's row leads to Helm's error, and to its false alarm", async ({ page }) => {
  await page.goto("/bundles");
  await expect(page.getByRole("link", { name: "False alarm of services-search" })).toHaveAttribute(
    "href",
    "/drift/false-alarms?bundle=fleet-default%2Fservices-search",
  );
  await rows(page, "Bundles", "messaging-queue").getByRole("link", { name: "On prod-2" }).click();
  await expect(page.getByRole("main")).toContainText(/Helm failed.*spec is immutable after creation/s);
  await expect(rows(page, "Revisions")).toHaveText([/Failed.*queue 1\.3\.0/, /Deployed.*queue 1\.2\.0/]);
});
