import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/base/errors";
import type { Log } from "@/lib/base/log";
import { repeat } from "@/lib/base/repeat";
import { nowText } from "@/lib/base/time";
import type { Source } from "@/lib/cluster/source";
import { BUNDLE_DELETIONS, type BundleDeletion, deletionName } from "@/lib/fleet/bundle-deletions";
import type { Fleet } from "@/lib/fleet/fleet";
import { BUNDLES } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { idOf, isTerminating } from "@/lib/kube/object";
import type { AdmissionAnswer, AdmissionRequest } from "../webhook/review";

/** Enough for the record to be there before Fleet deletes the deployments. A slower write goes on after the answer. */
const LONGEST_DELAY_MS = 100;
/** A record is written before its deletion takes effect. */
const DELETION_SEEN_WITHIN_MS = 5_000;
const TICK_MS = 1_000;

/** Never refuses: a git job stops at a refusal, and then writes none of its GitRepo's Bundles. */
export const recordingBundleDeletions =
  (client: KubeClient, log: Log) =>
  async ({ operation, oldObject, dryRun, userInfo }: AdmissionRequest): Promise<AdmissionAnswer> => {
    if (operation !== "DELETE" || !oldObject || dryRun || isTerminating(oldObject)) return {};
    const { apiVersion, kind } = BUNDLE_DELETIONS;
    const bundle = idOf(oldObject);
    const spec = { bundle, uid: oldObject.metadata.uid, requestedBy: userInfo.username, at: nowText() };
    const written = client
      .apply(BUNDLE_DELETIONS, { apiVersion, kind, metadata: { name: deletionName(bundle) }, spec })
      .catch((error) => log(`Cannot record who deleted Bundle ${bundle}: ${messageOf(error)}`));
    await Promise.race([written, sleep(LONGEST_DELAY_MS)]);
    return {};
  };

/** The records that explain nothing any more: the Bundle is back, or none of its deployments is left. */
export const outdatedDeletions = (fleet: Fleet, now: number): BundleDeletion[] =>
  fleet.all(BUNDLE_DELETIONS).filter(({ spec }) => {
    const bundle = fleet.find(BUNDLES, spec.bundle);
    const explains = (!bundle || isTerminating(bundle)) && fleet.deploymentsOf(spec.bundle).length > 0;
    return !explains && now - Date.parse(spec.at) > DELETION_SEEN_WITHIN_MS;
  });

async function deleteOutdated(client: KubeClient, fleet: Fleet) {
  for (const { metadata } of outdatedDeletions(fleet, Date.now())) {
    const preconditions = { resourceVersion: metadata.resourceVersion };
    await client.delete(BUNDLE_DELETIONS, metadata, { preconditions }).catch(ignoring(404, 409));
  }
}

export const pruningBundleDeletions = (client: KubeClient, source: Source, log: Log) =>
  repeat(TICK_MS, () => deleteOutdated(client, source.fleet()), log);
