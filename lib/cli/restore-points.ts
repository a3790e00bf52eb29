import { readPolicies } from "@/lib/admission/guard/admission";
import { policyOf } from "@/lib/admission/guard/policy";
import { askToEnd, endIfDue, extendPoint } from "@/lib/admission/recovery/end";
import { readRestorePlan, startRestore } from "@/lib/admission/recovery/restore";
import { InputError } from "@/lib/base/errors";
import { type LiveChoice, openLive } from "@/lib/cluster/open";
import { RecoveryPoints, type SeenPoint } from "@/lib/cluster/recovery-points";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { canBeRestored, RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { whoAmI } from "@/lib/kube/identity";
import { type Connection, connect } from "@/lib/kube/kubeconfig";
import { resourceName } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import type { Unread } from "@/lib/plan/types";
import { DEFAULT_TERMS } from "@/lib/policy/terms";
import { pointRow, pointsReport, restorePlanView, unreadForPoints } from "@/lib/server/dashboard/recovery/rows";
import type { PointRow, RestorePlanView } from "@/lib/server/views/recovery";
import type { PointsReport } from "@/lib/server/views/reports";

/** The recovery points that `holdfast restore` reaches, and those that it reaches with a kubeconfig. */

export interface Restorable {
  plan: RestorePlanView;
  /** Carries out exactly that plan, and gives the point as it is afterwards. */
  restore(request: { reason: string; swap?: boolean }): Promise<{ row: PointRow; message?: string }>;
}

export interface ReachedPoint {
  row: PointRow;
  afterwards: string;
  planned(): Promise<Restorable>;
  extend(days: number, reason: string): Promise<PointRow>;
  end(reason: string): Promise<PointRow>;
}

export interface Points {
  list(): Promise<PointsReport>;
  find(id: string): Promise<ReachedPoint>;
  close(): void;
}

interface Reached {
  points: (SeenPoint & { client: KubeClient })[];
  unread: Unread[];
  close(): void;
}

/** On Fleet's management cluster, those of every cluster that has a route. On any other, its own. */
async function reach(choice: LiveChoice, { client, context }: Connection): Promise<Reached> {
  if (!(await client.find(CRDS, { name: resourceName(BUNDLE_DEPLOYMENTS) }))) {
    const points = (await client.list(RECOVERY_POINTS).catch(ignoring(404))) ?? [];
    return { points: points.map((point) => ({ cluster: context, point, client })), unread: [], close() {} };
  }
  const { source } = await openLive(choice, []);
  await source.connected();
  const watched = new RecoveryPoints(source);
  await watched.settled();
  const points = watched.all().map((seen) => ({ ...seen, client: watched.clientOf(seen.cluster) as KubeClient }));
  const unread = unreadForPoints(source, watched);
  watched.close();
  return { points, unread, close: () => source.close() };
}

function pointOn(seen: Reached["points"][number], by: string): ReachedPoint {
  const { client, point } = seen;
  const { name } = point.metadata;
  const rowNow = async () => pointRow({ ...seen, point: await client.get(RECOVERY_POINTS, { name }) });
  async function planned(): Promise<Restorable> {
    const shown = await readRestorePlan(client, name);
    const restore: Restorable["restore"] = async ({ reason, swap }) => {
      // A question may have been open for long.
      const current = await readRestorePlan(client, name);
      if (current.revision !== shown.revision)
        throw new InputError("The cluster has changed since the plan was shown. Run it again.");
      const swapKeptDays = swap
        ? policyOf(await readPolicies(client)).recoveryDays || DEFAULT_TERMS.recoveryDays
        : undefined;
      const after = await (await startRestore(client, current, { by, reason, swapKeptDays })).finished;
      return { row: pointRow({ ...seen, point: after }), message: after.status.events.at(-1)?.text };
    };
    return { plan: restorePlanView(shown), restore };
  }
  return {
    row: pointRow(seen),
    afterwards: point.spec.afterwards,
    planned,
    extend: (days, reason) => extendPoint(client, name, days, { by, reason }).then(rowNow),
    async end(reason) {
      // An earlier end may have been interrupted, and a gate or a guard may finish it first.
      const ending = canBeRestored(point) ? await askToEnd(client, name, { by, reason }) : point;
      await endIfDue(client, ending).catch(ignoring(409));
      return rowNow();
    },
  };
}

export async function pointsByKubeconfig(choice: LiveChoice): Promise<Points> {
  const connection = connect(choice);
  const { points, unread, close } = await reach(choice, connection);
  return {
    list: async () => pointsReport(points, unread),
    async find(id) {
      const seen = points.find(({ point }) => point.metadata.name === id);
      const elsewhere = unread.length ? " For a cluster with no route, pass its --context." : "";
      if (!seen) throw new InputError(`There is no recovery point ${id} on the clusters that were read.${elsewhere}`);
      return pointOn(seen, await whoAmI(connection));
    },
    close,
  };
}
