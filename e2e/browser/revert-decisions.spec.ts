import { passesAxe } from "./support/accessibility";
import { kubectl } from "./support/clusters";
import { button } from "./support/pages";
import { expect, test } from "./support/test";

const CLUSTERS = ["prod-1", "prod-2"];
const onService = (cluster: string, ...args: string[]) =>
  kubectl(cluster, "-n", "cert-manager", ...args, "service/cert-manager-webhook");

test("an edit shows unasked, and is reverted on one cluster and then on the last", async ({ page }) => {
  await page.goto("/drift?q=hotline");
  await expect(page.getByRole("searchbox")).toHaveValue("hotline");
  for (const cluster of CLUSTERS)
    await kubectl(cluster, "-n", "cert-manager", "label", "service/cert-manager-webhook", "hotline=on");
  await page
    .getByRole("row")
    .filter({ hasText: /prod-1.*prod-2/ })
    .getByRole("link")
    .first()
    .click();
  const dialog = page.getByRole("dialog");
  const revert = async () => {
    await expect(dialog).toContainText("label hotline: removed (was on)");
    await dialog.getByLabel("Reason").fill("The incident is over");
    await dialog.getByRole("button", { name: "Revert on 1 cluster" }).click();
  };
  await button(page, "Revert…").click();
  await dialog.getByRole("checkbox", { name: "prod-1" }).uncheck();
  await revert();
  await expect(dialog).toContainText("Reverted on prod-2");
  await dialog.getByRole("button", { name: "Close" }).click();
  const labels = await Promise.all(CLUSTERS.map((cluster) => onService(cluster, "get", "--show-labels")));
  expect(labels.map((text) => text.includes("hotline"))).toEqual([true, false]);

  await expect(page.getByRole("main").getByText("prod-2", { exact: true })).toBeHidden();
  await button(page, "Revert…").click();
  await expect(dialog).toContainText("On prod-1");
  await passesAxe(page, "the revert");
  await revert();
  await expect(page.getByText("This drift is no longer listed")).toBeAttached();
  await expect(dialog).toContainText("Reverted on prod-1");
});
