import { passesAxeAndFits } from "./support/accessibility";
import { helm, kubectl } from "./support/clusters";
import { button, nameField, openDialog, openSection, reasonField, region, rows } from "./support/pages";
import { expect, test } from "./support/test";

const CERTIFICATES = "certificates.cert-manager.io";
const tab = (page, name: string) =>
  page.getByRole("navigation", { name: "Pages of the guard" }).getByRole("link", { name });
const refusalOf = (...args: string[]) =>
  kubectl("prod-1", "delete", ...args).then(
    () => "",
    ({ stderr }) => stderr,
  );

test("coverage and CRDs say what is protected, and a policy is previewed, saved, obeyed and deleted", async ({
  page,
}) => {
  await page.goto("/guard");
  await expect(rows(page, "Clusters")).toHaveText([
    /^Unknown.*edge-1.*no route/,
    /^Gate only.*local.*Not installed/,
    /^Gate and guard.*prod-1/,
    /^Gate and guard.*prod-2/,
  ]);
  await page.getByRole("link", { name: "prod-1" }).click();
  await expect(rows(page, "CRDs", CERTIFICATES)).toHaveText(/shop\/storefront.*cert-manager\/cert-manager.*Protected/);
  await passesAxeAndFits(page, "CRDs");

  await tab(page, "Policy").click();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const editor = page.getByRole("textbox", { name: "The policy" });
  const type = async (spec: object) => {
    await editor.press("ControlOrMeta+a");
    const policy = {
      apiVersion: "holdfast.internal/v1alpha1",
      kind: "GuardPolicy",
      metadata: { name: "default" },
      spec,
    };
    // Typed brackets would be closed by the editor.
    await page.evaluate((text) => navigator.clipboard.writeText(text), JSON.stringify(policy));
    await editor.press("ControlOrMeta+v");
  };
  await type({ allowCrds: ["*.cert-manager.io"] });
  await expect(region(page, "What it matches").getByRole("alert")).toContainText("between slashes");
  await type({ allowCrds: ["/.*[.]cert-manager[.]io/"], refuseCrds: [CERTIFICATES] });
  await expect(rows(page, "Matched CRDs", CERTIFICATES)).toContainText("Would be refused");
  await expect(region(page, "What it matches")).toContainText("would destroy 1 Issuer (shop/shop)");
  await expect(rows(page, "Matched CRDs").filter({ hasText: /^issuers/ })).toContainText("Allowed");
  await passesAxeAndFits(page, "the policy");

  const issuers = () => refusalOf("crd", "issuers.cert-manager.io", "--dry-run=server");
  expect(await issuers()).toContain("1 Issuer still exists (shop/shop)");
  await tab(page, "CRDs").click();
  await button(page.getByRole("dialog"), "Keep editing").click();
  await reasonField(page.getByRole("main")).fill("Issuers are made again");
  await button(page, "Save on prod-1").click();
  await expect(rows(page, "Matched CRDs", CERTIFICATES)).toContainText("Protected");
  expect(await issuers()).toBe("");

  await button(page, "Delete…").click();
  const dialog = page.getByRole("dialog");
  await reasonField(dialog).fill("They are not");
  await button(dialog, "Delete the policy").click();
  await expect(page.getByText("Not stored yet")).toBeVisible();
});

test("a refused helm uninstall is shown as unfinished, with both ways out", async ({ page }) => {
  await expect(helm("prod-1", "uninstall", "shop", "--namespace", "shop")).rejects.toThrow();
  await page.goto("/guard/unfinished");
  const release = page.getByRole("main").getByRole("listitem").filter({ hasText: "shop/shop on prod-1" });
  await expect(release).toContainText(
    /Fleet's next deploy retries the uninstall.*Gone \(0\).*rollback .*--kube-context='\S*prod-1' --namespace='shop' 'shop' 1/,
  );
  await passesAxeAndFits(page, "an unfinished uninstall");
  await button(release, "Finish the uninstall").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("This change will delete shop");
  await button(page, "Block 1 deletion").click();
  await expect(rows(page, "Releases")).toHaveText([/^Blocked.*It would delete 2 PersistentVolumeClaims/]);
});

test("a refused kubectl delete links to its plan, and goes through once approved", async ({ page }) => {
  const refusal = await refusalOf("crd", CERTIFICATES);
  expect(refusal).toMatch(/Certificates? still exists? \(.*shop\/storefront/);
  await page.goto(refusal.match(/http:\S+/)?.[0] ?? "");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(
    `This change will delete CustomResourceDefinition ${CERTIFICATES}`,
  );
  const dialog = await openDialog(page, "Approve 1 deletion");
  await expect(dialog).toContainText("shop/storefront");
  await reasonField(dialog).fill("The certificates have moved");
  await nameField(dialog, CERTIFICATES).fill(CERTIFICATES);
  await button(dialog, "Approve 1 deletion").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/^What became of/);
  await expect(rows(page, "Outcomes")).toHaveText([/^Deleted.*The certificates have moved/]);
  await expect.poll(() => refusalOf("crd", CERTIFICATES, "--dry-run=server")).toContain("NotFound");
  await openSection(page, "History");
  await expect(rows(page, "Events", "The certificates have moved")).toContainText("prod-1");
});
