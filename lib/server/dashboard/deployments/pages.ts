import { type Inspection, inspect } from "@/lib/analysis/deployment/inspect";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { countsOf, groupBy, present, unique, worstOf } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { LiveSource } from "@/lib/cluster/live-source";
import type { Source } from "@/lib/cluster/source";
import { agentOf, MARK } from "@/lib/fleet/agent";
import { isNamedBy } from "@/lib/fleet/dependencies";
import { bundleIdOf } from "@/lib/fleet/fleet";
import { isApplied } from "@/lib/fleet/progress";
import { reportedRevision } from "@/lib/fleet/release-name";
import { selectorText } from "@/lib/fleet/selector";
import { BUNDLES, type BundleDeployment, CLUSTERS, SCHEDULES } from "@/lib/fleet/types";
import { bundleWaits, clusterWaits, isReportCurrent, waitsOf } from "@/lib/fleet/waits";
import { targetsText, whyTargeted } from "@/lib/fleet/why-targeted";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { maskedShapes } from "@/lib/masking/text";
import { commitIn } from "@/lib/plan/causes/commit";
import { HttpError } from "@/lib/server/http-error";
import { DIAGNOSIS_LASTS_MS } from "@/lib/server/views/constants";
import type {
  BundleDetail,
  ClusterDetail,
  DeploymentDetail,
  PendingChange,
  Schedules,
} from "@/lib/server/views/deployments";
import { DELETION_STATES } from "@/lib/server/views/fleet";
import type { WorkspaceFilter } from "../concerns";
import { bundleIds, bundleRows, clusterRows, withBundleReason, withClusterReason } from "../inventory-rows";
import { deletionIdOf } from "../page-id";
import type { PendingPages } from "../pending";
import { objectsOf } from "./objects";
import { originOf, repoOf } from "./origin";
import { PageReadings } from "./readings";
import { errorOf, troubleOf } from "./reasons";
import { deployedChartOf, deploymentList, deploymentRowOf, installedReleaseOf, ownChart } from "./rows";

const MOST_OBJECTS = 1_000;
const MOST_PENDING = 20;

const deploymentsIn = ({ staged, uninstalls }: PendingItem) =>
  present([staged, ...uninstalls.map(({ deployment }) => deployment)]);

/** The pages of one bundle, one cluster, and one bundle on one cluster. They only read. */
export class DeploymentPages {
  private readonly inspections = new PageReadings<Inspection>(DIAGNOSIS_LASTS_MS);
  private readonly schedules = new PageReadings<Schedules>(DIAGNOSIS_LASTS_MS);

  /** `source` has only the visitor's workspaces, and `live` has all. */
  constructor(
    private readonly source: Source,
    private readonly live: LiveSource | undefined,
    private readonly pending: PendingPages,
    private readonly covers: WorkspaceFilter,
  ) {}

  list(query: URLSearchParams) {
    return deploymentList(this.source, query);
  }

  async bundle(id: string): Promise<BundleDetail> {
    const { source } = this;
    const pending = await this.pendingWhere((item) => deploymentsIn(item).some((one) => bundleIdOf(one) === id));
    const fleet = source.fleet();
    const [row] = bundleIds(fleet).includes(id) ? bundleRows(source, this.pending.items("deletions"), [id]) : [];
    if (!row) throw new HttpError(404, `There is no bundle ${id}${this.orHidden()}.`);
    const deployments = fleet.deploymentsOf(id);
    const bundle = this.ownBundle(id);
    const labels = (fleet.find(BUNDLES, id) ?? deployments[0])?.metadata.labels;
    const read = deployments.filter((one) => source.cluster(fleet.clusterIdOf(one)).state === "read");
    const charts = read.map((one) => deployedChartOf(source, fleet.clusterIdOf(one), one));
    return {
      ...withBundleReason(source, row),
      origin: originOf(fleet, id, { bundle, labels, options: bundle?.spec }),
      waits: bundleWaits(bundle),
      pending,
      targets: bundle ? targetsText(bundle) : [],
      dependsOn: (bundle?.spec?.dependsOn ?? [])
        .filter(({ name, selector }) => name || selector)
        .map(({ name, selector }) => ({
          text: name || `bundles with ${selectorText(selector)}`,
          bundle: name && `${row.workspace}/${name}`,
        })),
      charts: Object.entries(countsOf(present(charts)))
        .map(([chart, clusters = 0]) => ({ chart, clusters }))
        .sort((a, b) => b.clusters - a.clusters),
      unreadClusters: deployments.length - read.length,
    };
  }

  async cluster(id: string): Promise<ClusterDetail> {
    const { source } = this;
    const pending = await this.pendingWhere(({ plans }) => plans.some(({ cluster }) => cluster === id));
    const fleet = source.fleet();
    const [row] = fleet.clusterIds().includes(id) ? clusterRows(source, this.pending.items("deletions"), [id]) : [];
    if (!row) throw new HttpError(404, `There is no cluster ${id}${this.orHidden()}.`);
    const cluster = fleet.find(CLUSTERS, id);
    return {
      ...withClusterReason(source, row),
      gone: !cluster,
      agentVersion: agentOf(cluster, source.cluster(id).installed?.agents ?? []).version,
      waits: clusterWaits(cluster, source.now()),
      pending,
      schedules: cluster?.status?.scheduled ? await this.schedulesOf(id) : undefined,
    };
  }

  async deployment(bundleId: string, cluster: string): Promise<DeploymentDetail> {
    const { source } = this;
    const stored = this.find(bundleId, cluster);
    const access = source.cluster(cluster);
    const isIt = ({ metadata: { namespace, name } }: BundleDeployment) =>
      namespace === stored.metadata.namespace && name === stored.metadata.name;
    const version = [stored.metadata.uid, stored.metadata.resourceVersion, access.state].join();
    const [pending, schedules, { value: inspection, isReading }] = await Promise.all([
      this.pendingWhere((item) => deploymentsIn(item).some(isIt)),
      stored.spec?.offSchedule ? this.schedulesOf(cluster) : undefined,
      this.inspections.get(`${cluster} ${stored.metadata.name}`, version, (earlier) =>
        inspect({ source, client: this.live?.clientOf(cluster), deployment: stored, earlier }),
      ),
    ]);
    const [fleet, now] = [source.fleet(), source.now()];
    const row = deploymentRowOf(source, stored);
    const error = errorOf(fleet, stored, inspection?.masked);
    const isCurrent = isReportCurrent(fleet, stored, now) && isApplied(stored) && !error;
    // A slow reading leaves that of an earlier version, whose objects may all have been Ready.
    const isOutdated = isReading && inspection?.whole.metadata.resourceVersion !== stored.metadata.resourceVersion;
    const objects = objectsOf(inspection && !isOutdated ? inspection.whole : stored, isCurrent, inspection?.masked);
    const newest = installedReleaseOf(source, cluster, stored);
    const { labels } = stored.metadata;
    const repo = repoOf(fleet, row.bundle, labels);
    const isDependency = (other: BundleDeployment) =>
      stored.spec?.dependsOn?.some((dependency) => isNamedBy(dependency, stored, other));
    return {
      ...row,
      reason: troubleOf(stored),
      error: error && { ...error, isCut: inspection?.isErrorCut !== false || isReading },
      waits: waitsOf(fleet, stored, now),
      pending,
      schedules,
      origin: originOf(fleet, row.bundle, {
        bundle: this.ownBundle(row.bundle),
        labels,
        options: stored.spec?.options,
      }),
      chart: row.chart ?? inspection?.chart,
      targeting: whyTargeted(fleet, fleet.bundleOf(stored), fleet.clusterOf(stored), stored),
      dependsOn: fleet.deploymentsOn(cluster).filter(isDependency).map(bundleIdOf),
      unread: access.state === "read" ? undefined : (access.problem ?? `${cluster} has not been read`),
      objects: objects.slice(0, MOST_OBJECTS),
      objectCount: objects.length,
      diagnosis: inspection?.diagnosis,
      isReading,
      revision: reportedRevision(stored),
      revisions: (newest ? [newest, ...(newest.earlier ?? [])] : []).map(
        ({ revision, status, chart, annotations }) => ({
          revision,
          status,
          chart: ownChart(chart),
          commit: commitIn(repo, annotations[MARK.commit]),
        }),
      ),
    };
  }

  /** A plan names a bundle without its workspace, so links from there assume the cluster's. No two have one name there. */
  private find(bundleId: string, clusterId: string) {
    const fleet = this.source.fleet();
    const beside = fleet.deploymentsOn(clusterId);
    const name = workspaceOf(bundleId) === workspaceOf(clusterId) && bundleId.split("/").at(-1);
    const found =
      beside.find((one) => bundleIdOf(one) === bundleId) ?? beside.find(({ metadata }) => metadata.name === name);
    if (found) return found;
    const [bundle, cluster] = [this.ownBundle(bundleId), fleet.find(CLUSTERS, clusterId)];
    const why = bundle && cluster ? ` ${whyTargeted(fleet, bundle, cluster).join(" ")}` : "";
    throw new HttpError(
      404,
      `There is no deployment of ${bundleId} on ${clusterId}${why ? "" : this.orHidden()}.${why}`,
    );
  }

  /** Another workspace's bundle that a mapping brings here names that workspace's clusters and bundles. */
  private ownBundle(id: string) {
    return this.covers(workspaceOf(id)) ? this.source.fleet().find(BUNDLES, id) : undefined;
  }

  private orHidden() {
    return this.source.limits ? " in the workspaces that you may see" : "";
  }

  private async pendingWhere(concerns: (item: PendingItem) => boolean): Promise<PendingChange[]> {
    const changesOf = async (kind: "deletions" | "upgrades") => {
      const own = groupBy(this.pending.items(kind).filter(concerns), deletionIdOf);
      const shown = own.size ? await this.pending.shown(kind) : [];
      return shown.flatMap(({ id, headline, items: all }): PendingChange[] => {
        const ids = new Set(own.get(id)?.map((item) => item.id));
        const items = ids.size ? all.filter((item) => ids.has(item.id)) : [];
        const state = worstOf(DELETION_STATES, unique(items.map((item) => item.state)));
        const worst = items.find((item) => item.state === state);
        const about = kind === "deletions" ? "deletion" : "upgrade";
        return worst ? [{ about, id, headline, state, note: worst.deferral?.text ?? worst.message }] : [];
      });
    };
    return (await Promise.all([changesOf("deletions"), changesOf("upgrades")])).flat().slice(0, MOST_PENDING);
  }

  private async schedulesOf(clusterId: string): Promise<Schedules> {
    const [namespace, name = ""] = clusterId.split("/");
    const load = async () => {
      const all = (await this.live?.client.list(SCHEDULES, { namespace })) ?? this.source.all(SCHEDULES);
      const rows = all
        .filter(({ metadata, status }) => metadata.namespace === namespace && status?.matchingClusters?.includes(name))
        .map(({ metadata, spec, status }) => ({
          name: metadata.name,
          cron: spec?.schedule ?? "",
          duration: spec?.duration ?? "",
          nextStart: status?.nextStartTime ?? undefined,
        }));
      const none = this.live ? "No Schedule names this cluster in its status" : "The snapshot holds none that names it";
      return { rows, unknown: rows.length ? undefined : none };
    };
    const version = String(this.source.fleet().find(CLUSTERS, clusterId)?.status?.activeSchedule);
    const { value } = await this.schedules.get(clusterId, version, () =>
      load().catch((error) => ({ rows: [], unknown: maskedShapes(messageOf(error)) })),
    );
    return value ?? { rows: [], unknown: "The management cluster has not answered yet" };
  }
}
