import { z } from "zod";
import { endClearances } from "@/lib/admission/bring-decision";
import { holdStoreOn } from "@/lib/admission/hold-store";
import { DAY_MS } from "@/lib/base/time";
import { isRegistered, recordsIn } from "@/lib/cluster/gate-records";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { releaseOf } from "@/lib/fleet/release-name";
import { selects } from "@/lib/fleet/selector";
import { CLUSTERS } from "@/lib/fleet/types";
import { workspacesIn } from "@/lib/fleet/workspaces";
import { type Freeze, freezesAhead, isInForce } from "@/lib/holds/freezes";
import { recordsOf } from "@/lib/holds/lookups";
import { timeOf } from "@/lib/holds/phases";
import { DECISIONS, HOLDS, type TimingDecision, UPGRADE_HOLDS } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { addressText, idOf } from "@/lib/kube/object";
import { fitsCluster, fitsRelease } from "@/lib/policy/patterns";
import { termsIn } from "@/lib/policy/policies";
import { type PolicySelector, selectionText, selectorSchema } from "@/lib/policy/selector";
import type { Visitor } from "@/lib/policy/visitor";
import { HttpError } from "@/lib/server/http-error";
import type { FreezeRequest, FreezeView } from "@/lib/server/views/timing";
import type { WorkspaceFilter } from "./concerns";
import type { DashboardSetup } from "./dashboard";
import { appendDecision } from "./decisions/append";
import { reason as anyReason } from "./policy/requests";

const LONGEST_FREEZE_DAYS = 90;

const reason = anyReason.min(1, "Give a reason");
const requestId = z.string().max(100).optional();

export const freezeRequest = selectorSchema.extend({
  workspace: z.string().max(63).describe("The namespace of a Fleet workspace"),
  reason,
  until: z.iso.datetime({ offset: true, error: "Give a time with its offset, such as 2027-01-04T06:00:00Z" }),
  requestId,
}) satisfies z.ZodType<FreezeRequest>;

export const endFreezeRequest = z.strictObject({ reason, requestId });

function viewOf(freeze: Freeze, now: number): FreezeView {
  const { workspace, name, declared, from, until } = freeze;
  return {
    id: declared ? String(declared.sequence) : `${workspace}/${name}`,
    workspace,
    name,
    by: declared?.by,
    reason: declared?.reason,
    from: timeOf(from),
    until: timeOf(until),
    isInForce: isInForce(freeze, now),
    covers: selectionText(freeze),
  };
}

/** Those in force come first. With no gate, nothing is frozen. */
export function freezesIn(source: Source, covers: WorkspaceFilter = () => true): FreezeView[] {
  const now = source.now();
  return (isRegistered(source) ? freezesAhead(recordsIn(source), now) : [])
    .filter(({ workspace }) => covers(workspace))
    .map((freeze) => viewOf(freeze, now))
    .sort((a, b) => Number(b.isInForce) - Number(a.isInForce) || a.from.localeCompare(b.from));
}

const holdsOn = async (client: KubeClient) =>
  (await Promise.all([client.list(HOLDS), client.list(UPGRADE_HOLDS)])).flat();

async function store({ live }: DashboardSetup, given: Omit<TimingDecision["spec"], "sequence" | "at" | "items">) {
  if (!live) throw new HttpError(409, "A snapshot is read-only.");
  if (!isRegistered(live.source)) throw new HttpError(409, "The gate is not installed, so nothing can be frozen.");
  const { client } = live.source;
  const { spec } = await appendDecision(
    client,
    { ...given, items: [] },
    [],
    recordsOf([], await client.list(DECISIONS)),
  );
  if (given.verdict === "freeze") await endClearances(holdStoreOn(client), spec.sequence, await holdsOn(client));
  return { id: String(spec.sequence) };
}

/** A freeze that is misspelt would freeze nothing, and look as if it did. */
function whyIdle(
  fleet: Fleet,
  { workspace, clusters = [], clusterSelector, releases = [] }: PolicySelector & { workspace: string },
) {
  const own = fleet.all(CLUSTERS).filter(({ metadata }) => metadata.namespace === workspace);
  const cluster = clusters.find((pattern) => !own.some((one) => fitsCluster(pattern, idOf(one))));
  if (cluster) return `In the field clusters, ${cluster} matches no cluster`;
  if (clusterSelector && !own.some(({ metadata }) => selects(clusterSelector, metadata.labels)))
    return "The field clusterSelector matches no cluster";
  const deployed = own.flatMap((one) => fleet.deploymentsOn(idOf(one))).map((one) => addressText(releaseOf(one)));
  const release = releases.find((pattern) => !deployed.some((id) => fitsRelease(pattern, id)));
  return release && `In the field releases, ${release} matches no release`;
}

/** It only holds things back, like a block, so it takes no more than the permission to decide. */
export function declareFreeze(setup: DashboardSetup, visitor: Visitor, request: z.infer<typeof freezeRequest>) {
  const { reason, requestId, ...freeze } = request;
  const { workspace } = freeze;
  const fleet = setup.source.fleet();
  if (!visitor.may("view", workspace) || !workspacesIn(fleet).includes(workspace))
    throw new HttpError(404, "There is no such workspace.");
  if (!visitor.may("decide", workspace)) throw new HttpError(403, `You lack the permission to decide in ${workspace}.`);
  const lastsMs = Date.parse(freeze.until) - Date.now();
  if (lastsMs <= 0 || lastsMs > LONGEST_FREEZE_DAYS * DAY_MS)
    throw new HttpError(400, `The field until must be in the future, and within ${LONGEST_FREEZE_DAYS} days.`);
  const idle = whyIdle(fleet, freeze);
  if (idle) throw new HttpError(400, `${idle} of ${workspace}.`);
  if (termsIn(recordsIn(setup.source).policies, workspace).observeOnly)
    throw new HttpError(409, `The gate only observes ${workspace}, so a freeze would hold nothing there.`);
  const until = timeOf(Date.parse(freeze.until));
  return store(setup, { verdict: "freeze", by: visitor.user, reason, requestId, freeze: { ...freeze, until } });
}

export function endFreeze(setup: DashboardSetup, visitor: Visitor, id: string, body: z.infer<typeof endFreezeRequest>) {
  const records = recordsIn(setup.source);
  const { sequence, freeze } =
    records.timings.find(({ spec }) => spec.verdict === "freeze" && `${spec.sequence}` === id)?.spec ?? {};
  if (!freeze || !visitor.may("view", freeze.workspace)) throw new HttpError(404, "There is no such freeze.");
  if (!visitor.may("break-freeze", freeze.workspace))
    throw new HttpError(403, `You lack the permission to break a freeze in ${freeze.workspace}.`);
  const end = records.timings.find(({ spec }) => spec.ends === sequence)?.spec;
  if ((end && (!body.requestId || end.requestId !== body.requestId)) || Date.parse(freeze.until) <= Date.now())
    throw new HttpError(409, "This freeze is already over.");
  return store(setup, { verdict: "end-freeze", by: visitor.user, ...body, freeze, ends: sequence });
}
