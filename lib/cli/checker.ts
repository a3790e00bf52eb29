import { type VersionTarget, versionReport } from "@/lib/analysis/forecast/version-report";
import { type Forecast, forecast } from "@/lib/analysis/forecast/what-if";
import { referenceIn } from "@/lib/analysis/forecast/what-if/input";
import { type Report, reportOf } from "@/lib/analysis/pending/report";
import { PendingTracker } from "@/lib/analysis/pending/tracker";
import { UpgradeTracker } from "@/lib/analysis/pending/upgrade-tracker";
import { diffsOf } from "@/lib/analysis/review/diffs";
import type { PartDiff } from "@/lib/analysis/review/types";
import { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import { packed } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { GATE_WATCHES, recordsProblem } from "@/lib/cluster/gate-records";
import { Guards } from "@/lib/cluster/guards";
import { openSource, type SourceChoice } from "@/lib/cluster/open";
import type { KubeObject } from "@/lib/kube/object";
import type { Plan } from "@/lib/plan/types";
import type { VersionReport } from "@/lib/server/views/upgrades";
import type { ApiClient } from "./api-client";

/** More upgrades than fit in a request of this size have more diffs than fit in a comment. */
const LARGEST_DIFF_REQUEST = 500_000;

export interface Change {
  files: { text: string; objects: KubeObject[] }[];
  /** Each as `KIND/NAMESPACE/NAME`. */
  deletions: string[];
}

/** Who makes the plans for `holdfast check`: this process, or a running Holdfast. */
export interface Checker {
  pending(): Promise<Report>;
  whatIf(change: Change): Promise<Forecast>;
  version(target: VersionTarget): Promise<VersionReport>;
  /** Of plans that it has just made. */
  diffs(plans: Plan[]): Promise<PartDiff[]>;
  close(): void;
}

export async function ownChecker(choice: SourceChoice): Promise<Checker> {
  const { source, live } = await openSource(choice, GATE_WATCHES);
  const planner = new UpgradePlanner(source);

  async function whileLive<Answer>(work: () => Promise<Answer>) {
    const demandLive = () => {
      const { state, message } = source.sync();
      if (state !== "live") throw new InputError(message);
    };
    await source.connected();
    demandLive();
    const answer = await work();
    demandLive();
    return answer;
  }

  async function pending() {
    const client = live?.client;
    const guards = live && new Guards(live.source);
    await guards?.settled();
    const deletions = new PendingTracker(source, client, undefined, guards);
    const upgrades = new UpgradeTracker(source, { planner, client, guards });
    const items = await Promise.all([deletions.settledItems(), upgrades.settledItems()]).finally(() => guards?.close());
    const problem = recordsProblem(source);
    return reportOf(items.flat(), [
      ...deletions.unread(),
      ...(problem ? [{ cluster: "management", reason: problem }] : []),
    ]);
  }

  return {
    pending: () => whileLive(pending),
    whatIf: ({ files, deletions }) =>
      whileLive(() =>
        forecast(source, planner, {
          apply: files.flatMap(({ objects }) => objects),
          delete: deletions.map(referenceIn),
        }),
      ),
    version: (target) => whileLive(() => versionReport(source, target)),
    diffs: async (plans) => diffsOf(plans, (key) => planner.partVersionsOf(key)),
    close: () => source.close(),
  };
}

export const serverChecker = (api: ApiClient): Checker => ({
  pending: () => api.get("/reports/pending"),
  whatIf: ({ files, deletions }) => api.post("/what-if", { apply: files.map(({ text }) => text), delete: deletions }),
  version: ({ product, version }) => api.get(`/versions/report?${new URLSearchParams({ [product]: version })}`),
  async diffs(plans) {
    const upgrades = plans.flatMap(({ bundle, upgrade }) =>
      upgrade ? { bundle, upgrade: { key: upgrade.key, parts: upgrade.parts.map(({ id }) => ({ id })) } } : [],
    );
    const [first] = packed(upgrades, (plan) => JSON.stringify(plan).length, LARGEST_DIFF_REQUEST);
    return first ? (await api.post<{ diffs: PartDiff[] }>("/reports/diffs", { plans: first })).diffs : [];
  },
  close() {},
});
