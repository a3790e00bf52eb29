import { GATED_LABEL } from "@/lib/admission/gate/manifests";
import { BUNDLE_DEPLOYMENTS, BUNDLES, CLUSTERS, FLEET_GROUP } from "@/lib/fleet/types";
import { NAMESPACES } from "@/lib/kube/resources";
import { registerCluster } from "@/sandbox/fleet/register";
import { ensure, ensureNamespace, remove } from "@/sandbox/kubernetes/objects";
import { claimOf } from "../guard";
import { adminOf } from "./admin";
import { crdInUse } from "./attempts";
import { patiently, persistently } from "./patience";
import { refusedRequest } from "./requested";
import { gateStore } from "./stores";

/** What the gate holds above a deployment. The rounds share the real clusters, so each of these has its own. */

const adminOn = (round, title, uids) =>
  adminOf(round, {
    list: "deletions",
    title,
    store: gateStore(round.rig, "deletions"),
    target: uids[0],
    atStake: () => uids,
    hasNoRoute: true,
  });

/** A workspace with one Cluster, which has one deployment, no route and no agent. */
export async function spareWorkspace({ rig: { client }, witness, subject: { name } }) {
  const namespace = `cluster-${name}`;
  const address = { namespace: name, name };
  const resources = [{ name: "claim.yaml", content: JSON.stringify(claimOf("default", "data")) }];
  await persistently("a workspace", async () => {
    await ensureNamespace(client, name);
    await registerCluster(client, { name, workspace: name, namespace, agentNamespace: "cattle-fleet-system" });
    await ensure(client, BUNDLES, address, { spec: { resources, targets: [{ clusterName: name }] } });
  });
  return patiently(`the deployment of ${name}`, async () => {
    const places = { workspace: [NAMESPACES, { name }], Cluster: [CLUSTERS, address] };
    const found = {};
    for (const [what, [type, at]] of Object.entries({
      ...places,
      deployment: [BUNDLE_DEPLOYMENTS, { namespace, name }],
    }))
      found[what] = [type, await client.get(type, at)];
    if (!found.workspace[1].metadata.labels[GATED_LABEL]) return false;
    for (const [type, object] of Object.values(found)) witness.protect(client, type, object);
    return found;
  });
}

function heldAbove(round, what, title, objects) {
  const { client } = round.rig;
  const [[type, { metadata }]] = objects;
  const uids = objects.map(([type, object]) => round.witness.protect(client, type, object));
  const isDone = async () =>
    !(await Promise.all(objects.map(([type, object]) => client.find(type, object.metadata)))).some(Boolean);
  const request = () => client.delete(type, metadata);
  return refusedRequest(round, { admin: adminOn(round, title, uids), request, isDone }, `the gate's ${what}`);
}

/** `what` is `Cluster` or `workspace`. */
export async function heldParent(round, what, given = undefined) {
  const { name } = round.subject;
  const { workspace, Cluster, deployment } = given ?? (await spareWorkspace(round));
  return what === "Cluster"
    ? heldAbove(round, what, `Cluster ${name}/${name}`, [Cluster, deployment])
    : heldAbove(round, what, `Namespace ${name}`, [workspace, Cluster, deployment]);
}

/** One in Fleet's group that neither Fleet nor the gate needs. The chart lets the gate delete only Fleet's real ones. */
export async function heldCrd(round) {
  const { title, objects } = await crdInUse(round.rig.client, round.subject.name, { group: FLEET_GROUP });
  const [[, { metadata }]] = objects;
  await persistently("a permission", () => round.rig.letGateDeleteCrd(metadata.name));
  return heldAbove(round, "CRD", title, objects);
}

/** Prunes the Bundle of a spare workspace. */
export async function heldChild(round, { deployment: [type, { metadata }] }) {
  const { client } = round.rig;
  const { name } = round.subject;
  await persistently("the Bundle's deletion", () => remove(client, BUNDLES, { namespace: name, name }));
  const admin = adminOn(round, name, [metadata.uid]);
  await admin.shown("block");
  return { admin, isDone: async () => !(await client.find(type, metadata)) };
}
