import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { acceptanceOf, acceptancesIn, placeOf } from "@/lib/analysis/drift-scan/accepted";
import type { Found } from "@/lib/analysis/drift-scan/found";
import { type Group, someOf, unique } from "@/lib/base/collections";
import { DRIFT_ACTIONS, type DriftAction, type DriftActionName } from "@/lib/drift/actions";
import { fingerprintOf, masksOf, sentencesOf } from "@/lib/drift/change-digests";
import type { Visitor } from "@/lib/policy/visitor";
import { HttpError } from "../../http-error";
import { LONGEST_ACCEPTANCE_DAYS } from "../../views/constants";
import type { Dashboard } from "../dashboard";
import { rowFingerprintOf, whyUnacceptable } from "./accept-views";
import { demandAllowed, driftActionRequest, recordDriftAction, recordedBefore } from "./store";

/** Accepts drift for a time, and ends that early. Neither writes to the drifted cluster. */

/** The API server notes the time of a write in whole seconds. */
const WRITE_TIME_MS = 1_100;
const WATCHED_WITHIN_MS = 3_000;
const CHANGED = "This drift has changed since it was shown. Nothing was accepted. Review it again.";

export const acceptRequest = driftActionRequest.extend({
  minutes: z
    .int()
    .min(1, "Accept it for a minute at least")
    .max(LONGEST_ACCEPTANCE_DAYS * 24 * 60, `Drift can be accepted for at most ${LONGEST_ACCEPTANCE_DAYS} days`),
  fingerprint: z.string().max(100).describe("The `toAccept.fingerprint` that was shown."),
});

interface Call<Body> {
  dashboard: Dashboard;
  visitor: Visitor;
  /** The row's. */
  id: string;
  body: Body;
}

function onClusters(group: Found[], clusters: string[]): Group<Found> {
  const byCluster = new Map(group.map((found) => [found.cluster, found]));
  const others = clusters.filter((cluster) => !byCluster.has(cluster));
  if (others.length)
    throw new HttpError(409, `This drift is not on ${someOf(others)}. Name each cluster as NAMESPACE/NAME.`);
  return unique(clusters).map((cluster) => byCluster.get(cluster)) as Group<Found>;
}

/** A later acceptance takes the place of an earlier one, so that one which is made shorter does not fall back on it. */
function recordOf({ dashboard: { source }, id, body }: Call<z.infer<typeof driftActionRequest>>, chosen: Group<Found>) {
  const { reason, requestId } = body;
  const [{ bundle, finding }] = chosen;
  const acceptances = acceptancesIn(source);
  const earlier = chosen.flatMap((found) => acceptances.at(placeOf(found)));
  return {
    ...{ reason, requestId, bundle },
    row: id,
    object: finding.ref,
    clusters: chosen.map(({ cluster }) => cluster),
    changes: sentencesOf(finding),
    ends: unique(earlier.map(({ record }) => record.metadata.name)),
  };
}

/** Waits for the watch, so that the page which asks next sees what it has done. */
async function answerWith({ source }: Dashboard, { metadata: { name }, spec }: DriftAction) {
  const isWatched = () => source.all(DRIFT_ACTIONS).some(({ metadata }) => metadata.name === name);
  for (const until = Date.now() + WATCHED_WITHIN_MS; !isWatched() && Date.now() < until; ) await sleep(20);
  return { name, until: spec.until };
}

async function repeated({ dashboard, visitor, id, body }: Call<{ requestId?: string }>, action: DriftActionName) {
  const record = await recordedBefore(dashboard.setup, visitor, body.requestId);
  if (record && (record.spec.action !== action || record.spec.row !== id))
    throw new HttpError(409, "This requestId was used for another action. Nothing was done.");
  return record;
}

export async function acceptDrift(call: Call<z.infer<typeof acceptRequest>>) {
  const { dashboard, visitor, id, body } = call;
  const before = await repeated(call, "accept");
  if (before) return answerWith(dashboard, before);
  const asShown = async () => {
    const group = await dashboard.drift.group(id);
    const chosen = onClusters(group, body.clusters);
    demandAllowed(dashboard.setup, visitor, "accept", body.clusters);
    const obstacle = rowFingerprintOf(group) === body.fingerprint ? whyUnacceptable(chosen) : CHANGED;
    if (obstacle) throw new HttpError(409, obstacle);
    return chosen;
  };
  const chosen = await asShown();
  const masksIn = (group: Found[]) => group.map(({ finding }) => masksOf(finding)).join("");
  if (masksIn(chosen)) {
    // From then on, another write of the secret value is noted with another time.
    await sleep(WRITE_TIME_MS);
    if (masksIn(await asShown()) !== masksIn(chosen)) throw new HttpError(409, CHANGED);
  }
  const { record } = await recordDriftAction(dashboard.setup, visitor, {
    ...recordOf(call, chosen),
    action: "accept",
    until: new Date(Date.now() + body.minutes * 60_000).toISOString(),
    fingerprints: chosen.map(({ finding }) => fingerprintOf(finding)),
  });
  const answer = await answerWith(dashboard, record);
  // So that this process remembers the masks that were accepted, and no later ones.
  const acceptances = acceptancesIn(dashboard.source);
  for (const found of chosen) acceptanceOf(found, acceptances);
  return answer;
}

export async function endAcceptance(call: Call<z.infer<typeof driftActionRequest>>) {
  const { dashboard, visitor, id, body } = call;
  const before = await repeated(call, "end-acceptance");
  if (before) return answerWith(dashboard, before);
  const chosen = onClusters(await dashboard.drift.group(id), body.clusters);
  demandAllowed(dashboard.setup, visitor, "end-acceptance", body.clusters);
  const acceptances = acceptancesIn(dashboard.source);
  const open = chosen.filter((found) => !acceptanceOf(found, acceptances)).map(({ cluster }) => cluster);
  if (open.length) throw new HttpError(409, `This drift is not accepted on ${someOf(open)}. Nothing was changed.`);
  const ending = { ...recordOf(call, chosen), action: "end-acceptance" as const };
  return answerWith(dashboard, (await recordDriftAction(dashboard.setup, visitor, ending)).record);
}
