import { expect, test } from "vitest";
import { object, ownedBy, storage } from "@/lib/analysis/pending/world.fixture";
import { objectKey } from "@/lib/kube/object-keys";
import { reserved, withMark } from "@/lib/plan/retained-volumes";
import { asNew, isWorthShowing, ownersFirst, planRestore, revisionOfRestore } from "./restore-plan";

const withMetadata = (it, more) => ({ ...it, metadata: { ...it.metadata, ...more } });
const anew = (it, more = {}, uid = "new") => withMetadata({ ...it, ...more }, { uid });
const terminating = (it) => withMetadata(it, { deletionTimestamp: "set" });
const pointedAt = (it, name, uid) => ({ ...it, spec: { ...it.spec, claimRef: { namespace: "shop", name, uid } } });

const [claim, unbound] = storage("shop/data");
const unmarked = pointedAt(unbound, "data", claim.metadata.uid);
const volume = withMark(unmarked, "p", "2030");
const empty = anew(claim, { spec: { volumeName: "pv-empty" } });
const secret = object("Secret", "shop/password", { data: { password: "b2xk" } });
const otherSecret = anew(secret, { data: { password: "bmV3" } });
const widget = object("Widget", "shop/a", { spec: { size: 1 } });
const namespace = object("Namespace", "shop");

const POINT = {
  metadata: { name: "p" },
  status: { volumes: [{ claim: "shop/data", name: "pv-data", uid: volume.metadata.uid }] },
};
const steps = (saved, live) =>
  planRestore(POINT, [saved], {
    objects: new Map(live.map((it) => [objectKey(it), it])),
    volumes: new Map(live.filter(({ kind }) => kind === volume.kind).map((it) => [it.metadata.name, it])),
  });

test.each([
  ["a claim that has gone", claim, [volume], "bind"],
  ["a claim that was never deleted", claim, [claim, volume], "leave"],
  ["a claim that is terminating", claim, [terminating(claim), volume], "wait"],
  ["a new claim that has no volume yet", claim, [anew(claim, { spec: {} }), volume], "bind"],
  ["a new claim on an empty volume", claim, [empty, volume], "swap"],
  ["a restore that stopped before it made the claim", claim, [reserved(volume)], "bind"],
  ["a restore that stopped after that", claim, [anew(claim), pointedAt(reserved(volume), "data", "new")], "bind"],
  ["a restore that has finished", claim, [anew(claim), pointedAt(unmarked, "data", "new")], "leave"],
  ["a Secret that has gone", secret, [], "create"],
  ["a new Secret with the same values", secret, [anew(secret)], "leave"],
  ["a new Secret with other values", secret, [otherSecret], "swap"],
  ["a Secret that was changed and never deleted", secret, [{ ...secret, data: {} }], "leave"],
  ["an object that is back with another spec", widget, [anew(widget, { spec: { size: 2 } })], "leave"],
  ["a namespace that is terminating", namespace, [terminating(namespace)], "wait"],
])("%s", (...[, saved, live, action]) => expect(steps(saved, live)[0].action).toBe(action));

test.each([
  ["has gone", [], "has been deleted"],
  ["is terminating", [terminating(volume)], "has been deleted"],
  ["is another of that name", [anew(volume)], "has been deleted"],
  ["has only the mark of another point", [withMark(unmarked, "q", "2030")], "no longer has this point's mark"],
  ["was given to another claim", [pointedAt(volume, "copy", "other")], "to another claim"],
  ["was reserved, and then given to another", [pointedAt(reserved(volume), "copy")], "to another claim"],
])("a claim whose volume %s is lost, and nothing is swapped for it", (_, live, text) => {
  const lost = { action: "lost", text: expect.stringContaining(text) };
  expect([...steps(claim, live), ...steps(claim, [empty, ...live])]).toMatchObject([lost, lost]);
});

test("consent to a restore does not cover another action, or the swap of another object", () => {
  const lives = [[], [otherSecret], [anew(otherSecret, {}, "newer")], [withMetadata(otherSecret, { generation: 2 })]];
  const revisions = lives.map((live) => revisionOfRestore(steps(secret, live)));
  expect(revisions.map((revision) => revisions.indexOf(revision))).toEqual([0, 1, 2, 1]);
});

test("a namespace is shown only if it has gone", () =>
  expect(
    [steps(namespace, []), steps(namespace, [namespace]), steps(secret, [secret])].flat().map(isWorthShowing),
  ).toEqual([true, false, true]));

test("a restored claim has Helm's marks and its volume, and nothing of its old life", () => {
  const labels = { "app.kubernetes.io/managed-by": "Helm" };
  const annotations = { "meta.helm.sh/release-name": "db", "meta.helm.sh/release-namespace": "shop" };
  const saved = withMetadata(terminating(claim), {
    labels,
    annotations: {
      ...annotations,
      "pv.kubernetes.io/bind-completed": "yes",
      "volume.kubernetes.io/selected-node": "a",
    },
    resourceVersion: "7",
    finalizers: ["kubernetes.io/pvc-protection"],
    ...ownedBy(widget, secret),
  });
  const ownerReferences = ownedBy(anew(widget)).ownerReferences;
  expect(asNew(saved, ({ kind }) => (kind === "Widget" ? "new" : undefined))).toEqual({
    apiVersion: "v1",
    kind: claim.kind,
    metadata: { namespace: "shop", name: "data", labels, annotations, ownerReferences },
    spec: { volumeName: "pv-data" },
  });
});

test("a custom resource is created with its status, which may be data", () =>
  expect(asNew({ ...widget, apiVersion: "example.com/v1", status: { count: 3 } }, () => undefined).status).toEqual({
    count: 3,
  }));

test.each([
  [{ c: "b", b: "a", a: "unsaved" }, ["a", "b", "c"]],
  [{ a: "b", b: "a", c: "unsaved" }, ["c", "ab"]],
  [{ a: "a" }, ["a"]],
])("with the owners %j, objects are made in the order %j", (owners, order) => {
  const saved = Object.entries(owners).map(([name, owner]) =>
    object("Widget", name, { metadata: ownedBy(object("Widget", owner)) }),
  );
  const groups = ownersFirst(saved.map((it) => ({ saved: it })));
  expect(groups.map((group) => group.map((step) => step.saved.metadata.name).join(""))).toEqual(order);
});
