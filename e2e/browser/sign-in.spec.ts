import { passesAxeAndFits } from "./support/accessibility";
import { kubectl } from "./support/clusters";
import { startHoldfast } from "./support/holdfast";
import { button, connection, LONGHORN, openDeletion, openSection } from "./support/pages";
import { CLIENT, startBalancer, startProvider } from "./support/provider";
import { demo, expect, test } from "./support/test";

const ACCOUNT = "system:serviceaccount:default:visitor";
let balancer;
let provider;

test.describe.configure({ mode: "serial" });

test.beforeAll(async () => {
  balancer = await startBalancer();
  provider = await startProvider(`${balancer.url}/api/sign-in/callback`);
  const args = [
    ...["--kubeconfig", demo.kubeconfig, "--public-url", balancer.url, "--token-sign-in"],
    ...["--oidc-issuer", provider.url, "--oidc-client-id", CLIENT.id, "--oidc-scopes", "email groups"],
  ];
  const env = { HOLDFAST_SESSION_KEY: "k".repeat(32), HOLDFAST_OIDC_CLIENT_SECRET: CLIENT.secret };
  balancer.replicas.push(...(await Promise.all([startHoldfast(args, env), startHoldfast(args, env)])));
  const role = { apiGroups: ["holdfast.internal"], resources: ["workspaces"], verbs: ["view"] };
  const run = (command, ...more) => kubectl("management", ...command.split(" "), ...more);
  await run("create clusterrole viewing --verb get --resource namespaces");
  await run("patch clusterrole viewing -p", JSON.stringify({ rules: [role] }));
  await run("create rolebinding viewing -n fleet-default --clusterrole viewing --group watchers");
  await run("create serviceaccount visitor -n default");
});

test.afterAll(async () => {
  await Promise.all(balancer.replicas.map(({ stop }) => stop()));
  balancer.stop();
  provider.stop();
});

test.use({ baseURL: ({ browserName: _ }, use) => use(balancer?.url) });

test("a link leads through the provider to its page, across two replicas, with the group's rights", async ({
  page,
  context,
}) => {
  await page.clock.install();
  await page.goto("/deletions?risk=data-loss");
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  const proceed = page.getByRole("link", { name: "Continue with" });
  await expect(proceed).toBeVisible();
  await passesAxeAndFits(page, "signing in");

  await proceed.click();
  await page.getByRole("link", { name: "Cancel" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("The provider did not sign you in");

  await proceed.click();
  await page.locator("[name=login]").fill("watchers@example.com");
  await page.locator("[name=password]").fill("any");
  await page.getByRole("button", { name: "Sign-in" }).click();
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page).toHaveURL(`${balancer.url}/deletions?risk=data-loss`);
  await expect(connection(page)).toHaveText("Live");
  await expect(page.getByText("Your roles show you only fleet-default.")).toBeVisible();
  expect(await page.evaluate(() => document.cookie)).not.toContain("holdfast");

  await openDeletion(page, LONGHORN);
  await expect(button(page, "Approve")).toBeDisabled();
  await expect(page.getByText("You lack the permission to decide").first()).toBeVisible();

  await page.goto("/deletions/elsewhere");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/is not yours to see$/);

  await openSection(page, "Clusters");
  await context.clearCookies({ name: /holdfast/ });
  // To the next time that the page asks for the status.
  await page.clock.fastForward(15_000);
  await page.getByRole("link", { name: "Sign in again" }).click();
  await proceed.click();
  await expect(page).toHaveURL(`${balancer.url}/clusters`);

  await page.getByRole("button", { name: "Sign out watchers@example.com" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  expect((await page.request.get("/api/status")).status()).toBe(401);
});

test("a wrong token is refused, and one with no role is told what it lacks", async ({ page }) => {
  await page.goto("/");
  const signIn = async (token) => {
    await page.getByLabel("Kubernetes token").fill(token);
    await button(page, "Sign in with this token").click();
  };
  await signIn("wrong");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("not accepted");
  await signIn((await kubectl("management", "create", "token", "visitor", "-n", "default")).trim());
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("You have no role here yet");
  await expect(page.getByText(`${ACCOUNT} may view no workspace`)).toBeVisible();
  await expect(button(page, "Sign out")).toBeVisible();
});
