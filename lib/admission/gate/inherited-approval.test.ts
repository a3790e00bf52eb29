import { expect, test, vi } from "vitest";
import { bundle, cluster, gitRepo, holdOn, object, ownedBy, plansIn } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { recordsOf } from "@/lib/holds/lookups";
import { planSet } from "@/lib/holds/records";
import { CLAIM, INFRA, localBundle, ON_PROD, rootShipping, SHOP } from "@/lib/plan/fleet-objects.fixture";
import { inheritanceInputsOf, inheritedApproval } from "./inherited-approval";

const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
const decisionOn = ({ metadata }, sequence, verdict) => ({
  metadata: { uid: `${sequence}` },
  spec: { sequence, verdict, at: minutesAgo(2), items: [{ id: metadata.name, episode: 1, planSet: "shown" }] },
});
const withStatus = (hold, status) => ({ ...hold, status: { ...hold.status, ...status } });

/** The uninstall of `root` was approved and has been carried out. Then the deletion of `asked` is held. */
function afterApproval(options = {}) {
  const { shipped = INFRA, more, asked = SHOP, gone = [shipped], onProd = ON_PROD, clearance, own, verdict } = options;
  const world = rootShipping([shipped, ...(options.beside ?? [])], { more, shop: options.shop });
  const above = withStatus(holdOn(world.root.deployment), {
    phase: "Deleted",
    plans: { clusters: ["fleet-local/local"] },
    clearance: { kind: "approval", decision: 1, until: minutesAgo(1), ...clearance },
    ...options.above,
  });
  const hold = withStatus(holdOn(asked), own);
  const left = [...gone, ...(options.stands ? [] : [world.root.deployment, world.root.release])].map(
    ({ metadata }) => metadata.uid,
  );
  const management = world.management
    .filter(({ metadata }) => !left.includes(metadata.uid))
    .map((one) => (one.metadata.uid === asked.metadata.uid ? asked : one));
  const plans = plansIn({ management, clusters: onProd ? { "prod-1": onProd } : {}, held: [asked] });
  const context = {
    source: { fleet: () => new Fleet(management), cluster: () => ({ route: "secret" }) },
    client: { find: vi.fn(async () => planSet({}, "", plansIn(world))) },
  };
  const decisions = [decisionOn(above, 1, "approve"), ...(verdict ? [decisionOn(hold, 2, verdict)] : [])];
  const holds = [hold];
  for (const [held, opposing, phase = "Held"] of options.opposed ?? []) {
    holds.push(withStatus(holdOn(held), { phase }));
    decisions.push(decisionOn(holds.at(-1), 3, opposing));
  }
  const records = options.isUpgrade ? recordsOf(holds, decisions, [above]) : recordsOf([above, ...holds], decisions);
  return {
    clearanceReason: () => inheritedApproval(context, hold, { plans, ...options.change }, records),
    inputs: () => inheritanceInputsOf(context.source.fleet(), hold, asked, records),
    find: context.client.find,
  };
}

const groundsAfterApproval = (options) => afterApproval(options).clearanceReason();
const OTHER = gitRepo("other");
const PROD = cluster("prod-1");

const INHERITED = { kind: "approval", decision: 1 };

test("a deletion that the approved plans showed needs no second approval", async () => {
  expect(await groundsAfterApproval()).toEqual(INHERITED);
  expect(await groundsAfterApproval({ isUpgrade: true, above: { phase: "Released" } })).toEqual(INHERITED);
});

test.each([
  ["it has grown", { onProd: [...ON_PROD, object("ConfigMap", "shop/new", { metadata: ownedBy(CLAIM) })] }],
  ["its cluster cannot be read", { onProd: null }],
  ["it was blocked", { verdict: "block" }],
  ["it is to be kept", { verdict: "keep" }],
  ["the GitRepo still stands", { gone: [] }],
  ["only another shipped GitRepo has gone", { beside: [OTHER], gone: [OTHER] }],
  ["its GitRepo is blocked, and another has gone", { beside: [OTHER], gone: [OTHER], opposed: [[INFRA, "block"]] }],
  ["its GitRepo has gone, but its Cluster is blocked", { beside: [PROD], opposed: [[PROD, "block"]] }],
  ["its GitRepo was kept", { opposed: [[INFRA, "keep", "Kept"]] }],
  ["the approved upgrade was withdrawn", { isUpgrade: true, above: { phase: "Withdrawn" } }],
  ["the first one is cleared, and has not happened", { stands: true, above: { phase: "Clearing" } }],
  ["the approval is old", { clearance: { until: minutesAgo(61) } }],
  ["only the policy let the first one through", { clearance: { kind: "waived" } }],
  ["its bundle came back in between", { own: { events: [{ kind: "withdrawn", at: minutesAgo(1) }] } }],
  ["it was deployed anew", { asked: { ...SHOP, metadata: { ...SHOP.metadata, creationTimestamp: minutesAgo(1) } } }],
])("it needs its own when %s", async (_, options) => {
  expect(await groundsAfterApproval(options)).toBeUndefined();
});

test("Helm's request to delete a GitRepo with deleteNamespace is covered, unless something within it waits", async () => {
  const repo = gitRepo("infra", { deleteNamespace: true, targetNamespace: "tools" });
  const shipped = { ...repo, metadata: { ...repo.metadata, creationTimestamp: minutesAgo(99) } };
  const options = { shipped, asked: shipped, gone: [], more: [object("Namespace", "tools")] };
  const request = "fleet-default";
  expect(await groundsAfterApproval({ ...options, change: { request } })).toEqual(INHERITED);
  expect(await groundsAfterApproval({ ...options, change: { request, heldFor: ["data-loss"] } })).toBeUndefined();
});

test("it need not wait for the first hold to be ended, and is judged again if it came before the deletion", async () => {
  const [own, above] = [{ heldAt: minutesAgo(0) }, { phase: "Begun" }];
  const [before, after] = [afterApproval({ own, above, stands: true }), afterApproval({ own, above })];
  expect(await after.clearanceReason()).toEqual(INHERITED);
  expect(after.inputs()).not.toEqual(before.inputs());
  expect(after.inputs()).not.toEqual(afterApproval({ own, above, gone: [] }).inputs());
});

test("a deployment that only a shipped ClusterGroup targeted follows that group", async () => {
  const group = {
    ...object("ClusterGroup", "fleet-default/all", { spec: { selector: {} } }),
    apiVersion: INFRA.apiVersion,
  };
  const shop = { ...bundle("shop"), spec: { targets: [{ clusterGroup: "all" }] } };
  expect(await groundsAfterApproval({ shipped: group, shop })).toEqual(INHERITED);
  expect(await groundsAfterApproval({ shipped: group, shop, gone: [] })).toBeUndefined();
});

test("what a release further down ships is covered only once that release is uninstalled", async () => {
  const repo = gitRepo("infra", { deleteNamespace: true, targetNamespace: "tools" });
  const asked = { ...repo, metadata: { ...repo.metadata, creationTimestamp: minutesAgo(99) } };
  const middle = localBundle("middle", [asked], "apps");
  const more = [...Object.values(middle), asked, object("Namespace", "tools")];
  const options = { shipped: middle.bundle, asked, more, change: { request: "fleet-default" } };
  const gone = Object.values(middle);
  expect(await groundsAfterApproval({ ...options, gone })).toEqual(INHERITED);
  expect(await groundsAfterApproval(options)).toBeUndefined();
  expect(
    await groundsAfterApproval({ ...options, gone, opposed: [[middle.deployment, "keep", "Kept"]] }),
  ).toBeUndefined();
});

test("the approved plans are read once, and never for a routine deletion", async () => {
  const [harmful, routine] = [afterApproval(), afterApproval({ change: { plans: [{ risk: "routine" }] } })];
  await Promise.all([harmful.clearanceReason(), harmful.clearanceReason(), routine.clearanceReason()]);
  expect(harmful.find).toHaveBeenCalledOnce();
  expect(routine.find).not.toHaveBeenCalled();
});
