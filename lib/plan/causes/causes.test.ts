import { expect, test } from "vitest";
import {
  bundle,
  cluster,
  controller,
  deployment,
  gitRepo,
  NOW,
  object,
  ownedBy,
  plansIn,
  workload,
} from "@/lib/analysis/pending/world.fixture";
import { BUNDLE_DELETIONS, gitJobUser } from "@/lib/fleet/bundle-deletions";
import { Fleet } from "@/lib/fleet/fleet";
import { LABEL } from "@/lib/fleet/types";
import { headlineOf } from "../headline";
import { upgradeCause } from "./staged";

const shop = deployment("shop", { objects: [workload("Deployment", "shop/app")] });
const terminating = { deletionTimestamp: NOW };
const prod = cluster("prod-1");

test.each([
  ["Cluster prod-1 lost the label env=prod (now: env=dev)", [cluster("prod-1", { env: "dev" }), bundle("shop"), shop]],
  [
    "Cluster prod-1 no longer matches env=prod, which GitRepo infra selects",
    [cluster("prod-1", {}), bundle("shop", { metadata: { generation: 4 } }), shop],
  ],
  [
    "The targets of GitRepo infra no longer select cluster prod-1",
    [prod, bundle("shop", { targets: [{ clusterName: "other" }] }), shop],
  ],
  ["GitRepo fleet-default/infra was deleted", [prod, bundle("shop", { metadata: terminating }), shop]],
  [
    "GitRepo fleet-default/infra was deleted",
    [prod, object("GitRepo", "fleet-default/infra", { metadata: terminating }), bundle("shop"), shop],
  ],
  [
    "Namespace fleet-default was deleted",
    [prod, object("Namespace", "fleet-default", { metadata: terminating }), bundle("shop"), shop],
  ],
  [
    "Bundle shop was deleted by hand or pruned by the git job, with no new commit",
    [prod, gitRepo("infra"), bundle("web"), shop],
  ],
  [
    "Cluster fleet-default/prod-1 was deleted",
    [{ ...prod, metadata: { ...prod.metadata, ...terminating } }, bundle("shop"), shop],
  ],
  [
    "The BundleDeployment of shop is terminating, though its bundle still targets the cluster",
    [prod, bundle("shop"), deployment("shop", { metadata: terminating })],
  ],
])("with no record of the past: %s", (text, management) => {
  expect(plansIn({ management }).map(({ cause }) => cause.text)).toEqual([text]);
});

test("a change of targets is not blamed on the cluster's labels", () => {
  const retargeted = bundle("shop", { targets: [{ clusterSelector: { matchLabels: { env: "test" } } }] });
  const [{ cause }] = plansIn({ before: [prod, bundle("shop"), shop], management: [prod, retargeted, shop] });
  expect(cause.text).toBe("The targets of GitRepo infra changed, and no longer select cluster prod-1");
});

const JOB = "system:serviceaccount:fleet-default:git-infra";
const going = bundle("shop", { metadata: { ...terminating, uid: "this" } });
const newCommit = gitRepo("infra", {}, "b".repeat(40));

test.each([
  ["was deleted by alice", "alice", [gitRepo("infra")]],
  ["was deleted by alice", "alice", [newCommit, going]],
  [`was deleted by ${JOB}-2`, `${JOB}-2`, [gitRepo("infra")]],
  ["was pruned by the git job, with no new commit", JOB, [gitRepo("infra")]],
  ["was pruned by the git job, at the new commit bbbbbbb", JOB, [newCommit]],
  // The record is of an earlier Bundle of that name.
  ["was deleted by hand or pruned by the git job, with no new commit", "alice", [gitRepo("infra"), going], "earlier"],
])("a Bundle %s, when %s asked", (text, requestedBy, others, uid = "this") => {
  const spec = { bundle: "fleet-default/shop", uid, requestedBy, at: NOW };
  const record = { ...BUNDLE_DELETIONS, metadata: { name: "fleet-default.shop" }, spec };
  const [{ cause }] = plansIn({ management: [prod, bundle("web"), shop, record, ...others] });
  expect(cause.text).toBe(`Bundle shop ${text}`);
});

test.each([
  ["a".repeat(59), /:git-a{59}$/],
  ["a".repeat(60), /:git-a{53}-[\da-f]{5}$/],
  [`${"a".repeat(52)}-bbbbbbbb`, /:git-a{52}-[\da-f]{6}$/],
])("the account of a git job has at most 63 characters: %#", (name, user) => {
  expect(gitJobUser(gitRepo(name))).toMatch(user);
});

test("a first install is called one, apart from the upgrades of the same commit", () => {
  const causeOf = (status) => upgradeCause(new Fleet([]), { ...shop, status });
  const [install, upgrade] = [causeOf({}), causeOf(shop.status)];
  const headlineWith = (cause) =>
    headlineOf([{ cause, action: "upgrade", release: "shop/shop", risk: "unknown", objects: [] }]);
  expect(headlineWith(install)).toBe("This install of shop cannot be shown to be safe");
  expect(headlineWith(upgrade)).toBe("This upgrade of shop cannot be shown to be safe");
  expect(install.text).toMatch(/^Bundle shop is to be installed for the first time/);
  expect(install.remedy).not.toMatch(/revert|upgrade/i);
  expect(install.key).not.toBe(upgrade.key);
  // After some failed upgrades, the agent names no release.
  expect(causeOf({ appliedDeploymentID: "a:b" })).toEqual(upgrade);
});

function replicaSet(revision, version, creationTimestamp) {
  const { spec } = controller(version);
  const metadata = {
    ...ownedBy(controller(version)),
    creationTimestamp,
    annotations: { "deployment.kubernetes.io/revision": String(revision) },
  };
  return object("ReplicaSet", `cattle-fleet-system/fleet-controller-${revision}`, { metadata, spec });
}
const upgradedAt = (time) => [replicaSet(1, "v0.3.9", "2029-01-01T00:00:00Z"), replicaSet(2, "v0.3.10", time)];

test.each([
  [
    "This upgrade",
    "the commit is the same, and Fleet's version has changed",
    upgradedAt("2030-01-09T00:00:00Z"),
    gitRepo("infra"),
  ],
  ["This change", "there is a new commit", upgradedAt("2030-01-09T00:00:00Z"), gitRepo("infra", {}, "b".repeat(40))],
  ["This change", "the upgrade was long ago", upgradedAt("2030-01-02T00:00:00Z"), gitRepo("infra")],
  ["This change", "the bundle came after the upgrade", upgradedAt("2029-12-31T00:00:00Z"), gitRepo("infra")],
  [
    "This change",
    "the controller only restarted",
    [replicaSet(1, "v0.3.10", "2029-01-01T00:00:00Z"), replicaSet(2, "v0.3.10", "2030-01-09T00:00:00Z")],
    gitRepo("infra"),
  ],
])('the headline says "%s" when %s', (subject, _, replicaSets, repo) => {
  const plans = plansIn({ management: [controller("v0.3.10"), ...replicaSets, prod, repo, shop], held: [shop] });
  expect(headlineOf(plans)).toBe(`${subject} will delete shop`);
});

const NEW = "b".repeat(40);
const onGitHub = (commit) => gitRepo("infra", { repo: "git@github.com:acme/infra.git" }, commit);
const atNew = (options) => {
  const made = bundle("shop", options);
  return { ...made, metadata: { ...made.metadata, labels: { ...made.metadata.labels, [LABEL.commit]: NEW } } };
};

test.each([
  ["the commit that pruned it", NEW, [onGitHub(NEW)]],
  ["no commit where git did not change", undefined, [onGitHub(), bundle("web")]],
  ["the commit that changed its targets", NEW, [onGitHub(NEW), atNew({ targets: [{ clusterName: "other" }] })]],
  ["no commit where only the GitRepo's targets changed", undefined, [onGitHub(), bundle("shop", { targets: [] })]],
])("a deletion links to %s", (_, id, objects) => {
  const [{ cause }] = plansIn({ before: [prod, bundle("shop"), shop], management: [prod, shop, ...objects] });
  expect(cause.commit).toEqual(id && { id, url: `https://github.com/acme/infra/commit/${id}` });
});

test("an upgrade links to the commit that Fleet has staged", () => {
  const id = shop.metadata.labels[LABEL.commit];
  expect(upgradeCause(new Fleet([onGitHub(NEW)]), shop).commit.url).toBe(`https://github.com/acme/infra/commit/${id}`);
});
