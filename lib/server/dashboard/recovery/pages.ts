import { LRUCache } from "lru-cache";
import { z } from "zod";
import { askToEnd, endIfDue, extendPoint } from "@/lib/admission/recovery/end";
import { type RestorePlan, readRestorePlan, startRestore } from "@/lib/admission/recovery/restore";
import { messageOf } from "@/lib/base/errors";
import { policiesIn } from "@/lib/cluster/gate-records";
import type { RecoveryPoints, SeenPoint } from "@/lib/cluster/recovery-points";
import { LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { canBeRestored } from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { isSelfAllowed } from "@/lib/kube/identity";
import { CLAIMS } from "@/lib/kube/resources";
import { maskedShapes } from "@/lib/masking/text";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { termsIn } from "@/lib/policy/policies";
import { DEFAULT_TERMS, LONGEST_RECOVERY_DAYS } from "@/lib/policy/terms";
import type { Visitor } from "@/lib/policy/visitor";
import { HttpError, READ_ONLY } from "../../http-error";
import { LONGEST_REASON } from "../../views/constants";
import type { PointAction, PointDetail, PointList } from "../../views/recovery";
import type { WorkspaceFilter } from "../concerns";
import type { DashboardSetup } from "../dashboard";
import { listOf } from "../list";
import { waitBriefly } from "../wait-briefly";
import { pointRow, pointRows, restorePlanView } from "./rows";

const MOST_UNREAD = 100;
/** Each change in the fleet has an open page ask again, and a plan can take thousands of objects to read. */
const PLAN_LIFETIME_MS = 3_000;

const reason = z.string().trim().min(1, "Give a reason").max(LONGEST_REASON);
const confirm = z.string().trim().optional().describe("The point's `title`, as typed.");

export const restoreRequest = z.object({
  reason,
  revision: z.string().describe("That of the plan which was shown."),
  swap: z.boolean().optional().describe("Also carries out the plan's swaps. It needs `confirm`."),
  confirm,
});
export const extendRequest = z.object({ reason, days: z.int().min(1).max(LONGEST_RECOVERY_DAYS) });
export const endRequest = z.object({ reason, confirm });

/** The chart's dashboard can read the local cluster's points, and by default cannot restore them. */
async function planWithinRights(client: KubeClient, { cluster, point }: SeenPoint): Promise<RestorePlan> {
  const plan = await readRestorePlan(client, point.metadata.name);
  const isLocal = cluster === LOCAL_CLUSTER || cluster === MANAGEMENT;
  if (
    plan.obstacle ||
    !isLocal ||
    (await isSelfAllowed(client, { verb: "create", group: "", resource: CLAIMS.plural }))
  )
    return plan;
  const obstacle =
    "The dashboard may not create objects on the management cluster. Set the chart's dashboard.restoreOnLocalCluster, or use holdfast restore.";
  return { ...plan, obstacle };
}

/** The recovery points of some workspaces, or of all. */
export class RecoveryPages {
  private readonly plans = new LRUCache<string, Promise<RestorePlan>>({
    max: 4,
    ttl: PLAN_LIFETIME_MS,
    ttlAutopurge: true,
  });

  constructor(
    private readonly setup: DashboardSetup,
    private readonly points: RecoveryPoints | undefined,
    private readonly covers: WorkspaceFilter,
  ) {}

  all() {
    return (this.points?.all() ?? []).filter(({ cluster }) => this.covers(workspaceOf(cluster)));
  }

  async list(query: URLSearchParams): Promise<PointList> {
    await waitBriefly(this.points ? [this.points.settled()] : []);
    const unread = (this.points?.problems() ?? []).filter(({ cluster }) => this.covers(workspaceOf(cluster)));
    const list = listOf(pointRows(this.all()), query, {
      words: (row) => [row.id, row.title, row.release, row.cluster, row.cause],
      filters: ["phase"],
    });
    return { ...list, unread: unread.slice(0, MOST_UNREAD) };
  }

  async detail(id: string, visitor: Visitor): Promise<PointDetail> {
    const { seen, client } = this.find(id);
    const { metadata, spec, status } = seen.point;
    const { volumes, backups, events } = status;
    const detail = {
      ...pointRow(seen),
      afterwards: spec.afterwards,
      volumes,
      backups,
      events,
      unavailable: this.unavailable(seen, visitor),
    };
    if (!canBeRestored(seen.point)) return detail;
    const key = `${id} ${metadata.resourceVersion}`;
    const planning = this.plans.get(key) ?? planWithinRights(client, seen);
    if (!this.plans.has(key)) this.plans.set(key, planning);
    return planning.then(
      (plan) => ({ ...detail, plan: restorePlanView(plan) }),
      (error) => ({ ...detail, problem: maskedShapes(messageOf(error)) }),
    );
  }

  /** It answers once the restore is on record. The point's events tell how it ends. */
  async restore(id: string, { reason, revision, swap, confirm }: z.infer<typeof restoreRequest>, visitor: Visitor) {
    const { seen, client } = this.allowed(id, swap ? "swap" : "restore", visitor, confirm);
    const plan = await planWithinRights(client, seen);
    this.plans.clear();
    if (plan.revision !== revision)
      throw new HttpError(
        409,
        "The cluster has changed since the plan was shown. Nothing was restored. Review it again.",
      );
    if (plan.obstacle) throw new HttpError(409, plan.obstacle);
    const swapKeptDays = swap ? this.termsOf(seen).recoveryDays || DEFAULT_TERMS.recoveryDays : undefined;
    await startRestore(client, plan, { by: visitor.user, reason, swapKeptDays });
    return { id };
  }

  async extend(id: string, { reason, days }: z.infer<typeof extendRequest>, visitor: Visitor) {
    const { seen, client } = this.allowed(id, "extend", visitor);
    return pointRow({ ...seen, point: await extendPoint(client, id, days, { by: visitor.user, reason }) });
  }

  async end(id: string, { reason, confirm }: z.infer<typeof endRequest>, visitor: Visitor) {
    const { seen, client } = this.allowed(id, "end", visitor, confirm);
    const point = await askToEnd(client, id, { by: visitor.user, reason });
    // The gate or the guard ends it too, and may have rights that this dashboard lacks.
    await endIfDue(client, point).catch(() => {});
    return pointRow({ ...seen, point });
  }

  private find(id: string) {
    const seen = this.all().find(({ point }) => point.metadata.name === id);
    const client = seen && this.points?.clientOf(seen.cluster);
    if (!seen || !client)
      throw new HttpError(404, "No cluster that you may see, and that Holdfast reaches, has this recovery point.");
    return { seen, client };
  }

  private allowed(id: string, action: PointAction, visitor: Visitor, typed?: string) {
    const found = this.find(id);
    const { title } = found.seen.point.spec;
    const refusal = this.unavailable(found.seen, visitor)[action];
    if (refusal) throw new HttpError(403, refusal);
    if (!canBeRestored(found.seen.point)) throw new HttpError(409, "This recovery point is not whole, or has ended.");
    if ((action === "swap" || action === "end") && typed !== title)
      throw new HttpError(400, `This deletes data. To go on, type the name ${title}.`);
    return found;
  }

  private termsOf({ cluster }: SeenPoint) {
    return termsIn(policiesIn(this.setup.source), workspaceOf(cluster));
  }

  /** A swap and an early end delete data, so they take what approving that takes. */
  private unavailable(seen: SeenPoint, { may }: Visitor): PointDetail["unavailable"] {
    const workspace = workspaceOf(seen.cluster);
    const lacking = (permission: "restore" | "decide") =>
      may(permission, workspace) ? undefined : `You lack the permission to ${permission} in this workspace.`;
    const restore = this.setup.isReadOnly ? READ_ONLY : lacking("restore");
    const alone = this.termsOf(seen).twoApprovers.includes("data-loss")
      ? "The policy lets no one person delete data. An admin of the cluster can do this with holdfast restore."
      : undefined;
    const deleting = restore ?? lacking("decide") ?? alone;
    return { restore, extend: restore, swap: deleting, end: deleting };
  }
}
