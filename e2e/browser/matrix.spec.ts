import { readFile } from "node:fs/promises";
import { rows } from "./support/pages";
import { expect, test } from "./support/test";

const TABLE = "What runs where";

test("the matrix marks what is behind and says why, is searched by image, and is exported", async ({ page }) => {
  await page.goto("/matrix?only=odd");
  await expect(rows(page, TABLE, "messaging-queue")).toContainText(
    /Still 1\.2\.0Deploy failed.*broker:2\.10\.22.*Failed: 1\.3\.0/,
  );
  await expect(rows(page, TABLE, "services-checkout")).toContainText(/Image drifted.*Live: checkout:2\.4\.1-hotfix/);

  // edge-1 has no route, so its image comes from a render.
  await page.getByRole("searchbox").fill("example/proxy:3.1");
  await expect(rows(page, TABLE)).toHaveText([/network-proxy.*3\.1\.0Behind.*Wanted: 3\.2\.0.*Holdfast holds/]);
  await page.getByRole("combobox", { name: "Group by label" }).selectOption("env");
  await expect(page.getByRole("columnheader", { name: "env=edge" })).toBeVisible();
  await expect(rows(page, TABLE, "network-proxy").getByRole("link", { name: "3.1.0" })).toHaveAttribute(
    "href",
    "/bundles/fleet-default/network-proxy/on/fleet-default/edge-1",
  );

  const downloaded = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  expect(await readFile(await (await downloaded).path(), "utf8")).toContain(
    '"fleet-default/edge-1","edge","fleet-default/network-proxy","chart","proxy","3.1.0","example/proxy:3.1.0"',
  );
});
