import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLAIMS, CRDS, NAMESPACES, PODS, SECRETS } from "@/lib/kube/resources";
import { ensure, remove } from "@/sandbox/kubernetes/objects";
import { claimOf, crdOf, podOf } from "../guard";
import { adminOf } from "./admin";
import { patiently, persistently } from "./patience";
import { refusedRequest } from "./requested";
import { GUARDED } from "./rig";
import { guardStore } from "./stores";

/** What the guard refuses to delete. Each makes its objects, and gives the title of its attempt and what would go. */

const made = (client, type, { metadata, spec }) =>
  patiently(`${type.kind} ${metadata.name}`, async () => {
    await ensure(client, type, metadata, { spec });
    const live = await client.get(type, metadata);
    return (type !== CLAIMS || live.status.phase === "Bound") && [type, live];
  });

export async function crdInUse(client, name, { group = "example.com" }) {
  const wanted = crdOf(
    name.replace(/^./, (first) => first.toUpperCase()),
    group,
  );
  const crd = await made(client, CRDS, wanted);
  const type = { apiVersion: `${group}/v1`, ...wanted.spec.names };
  await made(client, type, { metadata: { namespace: "default", name: "one" } });
  return { title: `${CRDS.kind} ${wanted.metadata.name}`, objects: [crd] };
}

async function namespaceWithClaim(client, name) {
  const namespace = await made(client, NAMESPACES, { metadata: { name } });
  return { title: `Namespace ${name}`, objects: [namespace, await made(client, CLAIMS, claimOf(name, "data"))] };
}

async function mountedClaim(client, name) {
  const [, pod] = await made(client, PODS, podOf("default", name, { persistentVolumeClaim: { claimName: name } }));
  const claim = await made(client, CLAIMS, claimOf("default", name));
  let looks = 0;
  return {
    title: `${CLAIMS.kind} default/${name}`,
    objects: [claim],
    /** The claim is Terminating for as long as its pod lives, which gives a wrong history the time to be written. */
    async whileGoing() {
      if (++looks > 3) await remove(client, PODS, pod.metadata);
    },
  };
}

async function helmRelease(client, name, { sandbox }) {
  const { helm } = sandbox.cluster(GUARDED);
  const folder = join(sandbox.dir, name);
  mkdirSync(join(folder, "templates"), { recursive: true });
  writeFileSync(join(folder, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n");
  writeFileSync(join(folder, "templates", "claim.yaml"), JSON.stringify(claimOf("default", name)));
  await persistently("an install", () => helm(["install", name, folder, "--replace", "--namespace=default"]));
  const claim = await made(client, CLAIMS, claimOf("default", name));
  const records = await persistently("its records", () => client.list(SECRETS, { labelSelector: `name=${name}` }));
  return {
    title: name,
    objects: [[SECRETS, records.at(-1)], claim],
    request: () => helm(["uninstall", name, "--namespace=default"]),
  };
}

export const GUARDED_KINDS = {
  CRD: crdInUse,
  namespace: namespaceWithClaim,
  claim: mountedClaim,
  release: helmRelease,
};

/** Has someone try to delete something of this kind on the guarded cluster. */
export async function heldAttempt(round, what) {
  const { rig, witness, record, subject } = round;
  const { client } = rig.sandbox.cluster(GUARDED);
  const { title, objects, request, whileGoing } = await GUARDED_KINDS[what](client, subject.name, rig);
  const [[type, { metadata }]] = objects;
  const uids = objects.map(([type, object]) => witness.protect(client, type, object));
  const store = guardStore(rig, record, metadata.uid);
  const admin = adminOf(round, { list: "deletions", title, store, target: metadata.uid, atStake: () => uids });
  async function isDone() {
    const live = await client.find(type, metadata);
    if (live?.metadata.deletionTimestamp) await whileGoing?.();
    return !live;
  }
  const held = { admin, isDone, request: request ?? (() => client.delete(type, metadata)) };
  return refusedRequest(round, held, `the guard's ${what}`);
}
