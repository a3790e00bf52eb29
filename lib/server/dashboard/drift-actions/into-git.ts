import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { z } from "zod";
import { type Found, foundIn } from "@/lib/analysis/drift-scan/found";
import { intoGit } from "@/lib/analysis/into-git/into-git";
import { type Group, someOf, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { BUNDLES } from "@/lib/fleet/types";
import type { Visitor } from "@/lib/policy/visitor";
import { HttpError } from "../../http-error";
import type { GitPatch, TakenPatch } from "../../views/git";
import type { Dashboard } from "../dashboard";
import { demandAllowed, driftActionRequest, recordDriftAction, whyForbidden } from "./store";

/** The routes under /api/drift/ID/git-patch. */

export const gitPatchRequest = z.strictObject({
  clusters: driftActionRequest.shape.clusters
    .optional()
    .describe("Each as `NAMESPACE/NAME`. By default, all of the row's."),
  withoutValues: z.boolean().optional().describe("Gives an overlay even where a Helm value would do."),
});

export const takenPatchRequest = gitPatchRequest.extend({
  digest: z.string().max(100).describe("That of the patch's `download`."),
  reason: driftActionRequest.shape.reason.optional(),
  requestId: driftActionRequest.shape.requestId,
});

type Asked = z.infer<typeof gitPatchRequest>;

/** A search keeps a core busy, and the gate's plans for the pages need the other. */
const inTurn = pLimit(1);
const MOST_WAITING = 3;

/** So that copying a patch need not find it again. */
const recentIn = oncePer((_: Dashboard) => new LRUCache<string, Promise<GitPatch>>({ max: 20, ttl: 10 * 60_000 }));

async function chosenOf(dashboard: Dashboard, visitor: Visitor, id: string, { clusters }: Asked) {
  const group = await dashboard.drift.group(id);
  const byCluster = new Map(group.map((found) => [found.cluster, found]));
  const wanted = unique(clusters ?? byCluster.keys()).sort();
  const gone = wanted.filter((cluster) => !byCluster.has(cluster));
  if (gone.length)
    throw new HttpError(409, `This row does not have ${someOf(gone)}. Its drift may have ended or changed there.`);
  const forbidden = whyForbidden(visitor, "take-into-git", wanted);
  if (forbidden) throw new HttpError(403, forbidden);
  return wanted.map((cluster) => byCluster.get(cluster)) as Group<Found>;
}

function keyOf({ source }: Dashboard, id: string, chosen: Group<Found>, { withoutValues }: Asked) {
  const { uid, generation } = source.fleet().find(BUNDLES, chosen[0].bundle)?.metadata ?? {};
  return JSON.stringify([id, chosen.map(({ cluster }) => cluster), Boolean(withoutValues), uid, generation]);
}

function search(dashboard: Dashboard, id: string, chosen: Group<Found>, asked: Asked) {
  if (inTurn.pendingCount >= MOST_WAITING)
    throw new HttpError(429, "Holdfast is rendering other patches. Try again in a moment.");
  const drift = foundIn(dashboard.drift.driftScan).filter(({ bundle }) => bundle === chosen[0].bundle);
  const patch = inTurn(intoGit, dashboard.source, dashboard.planner, {
    chosen,
    drift,
    withoutValues: asked.withoutValues,
    isSnapshot: !dashboard.setup.live,
  });
  recentIn(dashboard).set(keyOf(dashboard, id, chosen, asked), patch);
  return patch;
}

/** It is found anew each time, since it also rests on the clusters and on what they hold. */
export async function previewGitPatch(dashboard: Dashboard, visitor: Visitor, id: string, asked: Asked) {
  return search(dashboard, id, await chosenOf(dashboard, visitor, id, asked), asked);
}

const WAYS = {
  values: "Helm values",
  file: "a manifest",
  overlay: "an overlay",
  kustomize: "kustomize",
  git: "the bundle as it is",
};

/** Records that the visitor copies or downloads the patch that they were shown. */
export async function recordGitPatch(
  dashboard: Dashboard,
  visitor: Visitor,
  id: string,
  asked: z.infer<typeof takenPatchRequest>,
): Promise<TakenPatch> {
  const { setup } = dashboard;
  const chosen = await chosenOf(dashboard, visitor, id, asked);
  const clusters = chosen.map(({ cluster }) => cluster);
  demandAllowed(setup, visitor, "take-into-git", clusters);
  const patch = await (recentIn(dashboard).get(keyOf(dashboard, id, chosen, asked)) ??
    search(dashboard, id, chosen, asked));
  if (patch.download?.digest !== asked.digest)
    throw new HttpError(409, "The bundle or its drift has changed since this patch was made. Make it again.");
  const taken = patch.places.flatMap(({ text, by }) => (by ? [`${text} (by ${WAYS[by]})`] : []));
  const { record } = await recordDriftAction(setup, visitor, {
    action: "take-into-git",
    reason:
      asked.reason ??
      `Took the patch ${asked.digest.slice(0, 8)}, which was ${patch.outcome === "unproved" ? "not " : ""}proved by rendering`,
    requestId: asked.requestId,
    bundle: chosen[0].bundle,
    object: chosen[0].finding.ref,
    clusters,
    changes: unique(taken),
  });
  return { record: record.metadata.name };
}
