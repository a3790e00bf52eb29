import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { COPY_LABEL, OPTIONS_COPY } from "@/lib/analysis/upgrade/applied-copies";
import { present, unique } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { trimmedDeployment } from "@/lib/cluster/trimmed-deployment";
import { CONTROLLER_NAME, Fleet } from "@/lib/fleet/fleet";
import { BUNDLES, CONTENTS, FLEET_RESOURCES, LABEL } from "@/lib/fleet/types";
import { type Records, recordsOf } from "@/lib/holds/lookups";
import { DECISIONS, HOLDS, UPGRADE_HOLDS } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { hasStatus, ignoring } from "@/lib/kube/errors";
import { addressText, isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { DEPLOYMENTS, NAMESPACES, SECRETS } from "@/lib/kube/resources";
import { wakeBundle } from "../context";
import { removeCopies } from "../copies/store";
import { type Consent, type Leftover, leftoversIn } from "./leftovers";

/** Hands Fleet's objects back after the gate is unregistered. It needs no running gate, and can be repeated. */

const FLEET_ACTS_WITHIN_MS = 15_000;
const ROUNDS_APART_MS = 400;
const WAKES_APART_MS = 5_000;
const PARALLEL_WRITES = 8;

const lean = (object: KubeObject) =>
  isA(object, BUNDLES) ? { ...object, spec: { ...object.spec, resources: undefined } } : trimmedDeployment(object);

async function listLean(client: KubeClient, type: Resource) {
  const all: KubeObject[] = [];
  for await (const { items } of client.pages(type)) all.push(...items.map(lean));
  return all;
}

/** By lists, which is all that the chart's Job may do. */
export async function readFleet(client: KubeClient) {
  const lists = await Promise.all([
    ...[...FLEET_RESOURCES, NAMESPACES].map((type) => listLean(client, type).catch(ignoring(404))),
    client.list(DEPLOYMENTS, { fieldSelector: `metadata.name=${CONTROLLER_NAME}` }).catch(ignoring(403)),
  ]);
  return new Fleet(present(lists).flat());
}

/** `areDecisionsUnread` for an account that was set up when a removal did not need them. */
export async function readRecords(client: KubeClient): Promise<Records & { areDecisionsUnread: boolean }> {
  const [holds = [], upgrades = [], decisions] = await Promise.all([
    client.list(HOLDS).catch(ignoring(404)),
    client.list(UPGRADE_HOLDS).catch(ignoring(404)),
    client.list(DECISIONS).catch(ignoring(403, 404)),
  ]);
  return { ...recordsOf(holds, decisions ?? [], upgrades), areDecisionsUnread: !decisions && holds.length > 0 };
}

/** Each write is for the object as it was judged, so a Bundle that has come back meanwhile keeps its deployment. */
function write(client: KubeClient, { type, object: { metadata }, remedy }: Leftover) {
  const preconditions = { uid: metadata.uid, resourceVersion: metadata.resourceVersion };
  if (remedy?.do === "delete") return client.delete(type, metadata, { preconditions });
  if (remedy?.do !== "patch") return undefined;
  return client.patch(type, metadata, { ...remedy.patch, metadata: { ...remedy.patch.metadata, ...preconditions } });
}

async function copiesLeft(client: KubeClient, fleet: Fleet) {
  const limit = pLimit(PARALLEL_WRITES);
  // A dry run tells whether it is there, to an account that may not read the values in it.
  const ifThere = (address: { namespace: string; name: string }) =>
    client.delete(SECRETS, address, { dryRun: ["All"] }).then(
      () => `Secret ${addressText(address)}`,
      (error) => !hasStatus(error, 404) && `Secret ${addressText(address)}, if it exists: ${messageOf(error)}`,
    );
  const secrets = fleet
    .all(NAMESPACES)
    .filter(({ metadata }) => metadata.labels?.[LABEL.managed])
    .map(({ metadata }) => limit(ifThere, { namespace: metadata.name, name: OPTIONS_COPY }));
  const contents = await client.list(CONTENTS, { labelSelector: COPY_LABEL, metadataOnly: true }).then(
    (all) => all.map(({ metadata }) => `Content ${metadata.name}`),
    (error) => (hasStatus(error, 404) ? [] : [`Any Contents labelled ${COPY_LABEL}: ${messageOf(error)}`]),
  );
  return [...contents, ...present(await Promise.all(secrets))];
}

/** All from a reading that came after the last write. */
export interface Remains {
  fleet: Fleet;
  leftovers: (Leftover & { failure?: string })[];
  copies: string[];
}

export async function cleanUp(client: KubeClient, given: Consent): Promise<Remains> {
  const records = await readRecords(client);
  // What an admin has blocked could not be told from the rest.
  const consent = records.areDecisionsUnread ? {} : given;
  const limit = pLimit(PARALLEL_WRITES);
  const failures = new Map<string | undefined, string>();
  const wokenAt = new Map<string | undefined, number>();
  const attempt = ({ metadata }: KubeObject, step: () => Promise<unknown> | undefined) =>
    limit(async () => step())
      .catch(ignoring(404, 409))
      .catch((error) => failures.set(metadata.uid, messageOf(error)));

  async function remedy(fleet: Fleet, due: Leftover[], mayWake: boolean) {
    const asleep = due.filter(({ remedy }) => mayWake && remedy?.do === "wake");
    const bundles = present(unique(asleep.map(({ object }) => fleet.bundleOf(object)))).filter(
      ({ metadata }) => Date.now() - (wokenAt.get(metadata.uid) ?? 0) > WAKES_APART_MS,
    );
    await Promise.all([
      ...due.map((leftover) => attempt(leftover.object, () => write(client, leftover))),
      ...bundles.map((bundle) => attempt(bundle, () => wakeBundle({ client }, bundle))),
    ]);
    for (const { metadata } of bundles) wokenAt.set(metadata.uid, Date.now());
  }

  async function look(isLast: boolean) {
    const fleet = await readFleet(client);
    const leftovers = leftoversIn(fleet, records, { ...consent, isLast }, Date.now());
    return { fleet, leftovers, due: leftovers.filter((one) => one.remedy && !failures.has(one.object.metadata.uid)) };
  }

  // A large fleet takes long, so the time runs from the last progress.
  let seen = await look(false);
  for (let [fewest, until] = [Number.POSITIVE_INFINITY, 0]; seen.due.length; seen = await look(false)) {
    if (seen.due.length >= fewest && Date.now() > until) break;
    await remedy(seen.fleet, seen.due, true);
    if (seen.due.length < fewest) [fewest, until] = [seen.due.length, Date.now() + FLEET_ACTS_WITHIN_MS];
    await sleep(ROUNDS_APART_MS);
  }
  // A gate that still runs makes copies until the workspaces have lost their label.
  await removeCopies(client);
  if (seen.due.length) {
    const last = await look(true);
    await remedy(last.fleet, last.due, false);
    seen = await look(true);
  }
  const { fleet, leftovers } = seen;
  return {
    fleet,
    leftovers: leftovers.map((one) => ({ ...one, failure: failures.get(one.object.metadata.uid) })),
    copies: await copiesLeft(client, fleet),
  };
}
