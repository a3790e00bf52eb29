import { z } from "zod";
import { type History, readHistory } from "@/lib/analysis/drift-scan/history";
import type { Source } from "@/lib/cluster/source";
import type { ValuesSide } from "@/lib/drift/values/sides";
import { CLUSTERS, LABEL } from "@/lib/fleet/types";
import { chartText, type ReleaseRecord } from "@/lib/helm/release";
import { KubeError } from "@/lib/kube/errors";
import { HttpError, valid } from "@/lib/server/http-error";
import type { ReleaseClusters, ReleaseDetail, ReleaseHooks, RevisionChoice } from "@/lib/server/views/releases";
import { listOf } from "../list";
import { hookRows } from "./hooks";
import { CORRUPT, clustersIn, peersOf, releaseRows, rowOf } from "./rows";
import { defaultsComparison, pastedSide, valuesComparison } from "./values";

const id = z
  .string()
  .max(1_000)
  .regex(/^[^/]+\/[^/]+(\/[a-z\d][\w.-]*){2}$/i, "Expected CLUSTER-NAMESPACE/CLUSTER/NAMESPACE/NAME");
const revision = z.int().positive();
const revisionText = z.string().regex(/^\d+$/, "Expected a revision's number").transform(Number).pipe(revision);
const choice = z.strictObject({ id, revision: revision.optional() });
export const DETAIL = z.object({ id });
export const HOOKS = z.object({ id, revision: revisionText.optional(), from: revisionText.optional() });
export const VALUES = z.strictObject({
  left: z.union([choice, z.strictObject({ text: z.string() })], "Expected { id, revision } or { text }").optional(),
  right: choice,
  noise: z.boolean().optional(),
});

const fieldsOf = (query: URLSearchParams) => Object.fromEntries([...query].filter(([, value]) => value));

/** Newest first, the corrupt ones too. */
const revisionsOf = ({ records, corrupt }: History) =>
  [...records.map(({ version }) => version), ...corrupt.map((one) => one.revision)].sort((a, b) => b - a);

/** By default the newest. A corrupt one is an error, since an older revision in its place would mislead. */
function recordOf(history: History, wanted = revisionsOf(history)[0]): ReleaseRecord {
  const record = history.records.find(({ version }) => version === wanted);
  if (record) return record;
  const corrupt = history.corrupt.find((one) => one.revision === wanted);
  if (corrupt) throw new KubeError(0, corrupt.problem);
  throw new HttpError(404, `Revision ${wanted} is not stored. This release has ${revisionsOf(history).join(", ")}.`);
}

/** The Helm releases of every cluster, with their values and hooks. It only reads. */
export class ReleasePages {
  constructor(private readonly source: Source) {}

  list(query: URLSearchParams) {
    return listOf(releaseRows(this.source), query, {
      words: (row) => [row.id, row.chart, row.bundle, row.status],
      filters: ["origin", "cluster"],
    });
  }

  /** The choices for the list's filter: each cluster that has a release in it. */
  clusters(): ReleaseClusters {
    return { clusters: clustersIn(releaseRows(this.source)) };
  }

  async detail(query: URLSearchParams): Promise<ReleaseDetail> {
    const { cluster, address, history } = await this.read(valid(DETAIL, fieldsOf(query)).id);
    const readable = history.records.map(({ version, info, chart }) => ({
      revision: version,
      status: info.status,
      chart: chartText(chart),
      deployedAt: typeof info.last_deployed === "string" ? info.last_deployed : undefined,
    }));
    const corrupt = history.corrupt.map(({ revision, problem }) => ({ revision, status: CORRUPT, problem }));
    const revisions = [...readable, ...corrupt].sort((a, b) => b.revision - a.revision);
    const annotations = history.records[0]?.chart.metadata.annotations ?? {};
    const newest = revisions[0] as (typeof revisions)[number];
    const row = rowOf(this.source, cluster, { ...address, ...newest, annotations });
    return { ...row, revisions, peers: peersOf(row, releaseRows(this.source)) };
  }

  async values(body: unknown) {
    const { left, right, noise } = valid(VALUES, body);
    const release = await this.read(right.id);
    if (!left) return defaultsComparison(this.sideOf(release, right), noise);
    if ("text" in left) {
      const side = this.sideOf(release, right);
      return valuesComparison(pastedSide(left.text, side), side, noise);
    }
    const isSame = left.id === right.id;
    const other = isSame ? release : await this.read(left.id);
    return valuesComparison(this.sideOf(other, left, !isSame), this.sideOf(release, right, !isSame), noise);
  }

  async hooks(query: URLSearchParams): Promise<ReleaseHooks> {
    const asked = valid(HOOKS, fieldsOf(query));
    const { history } = await this.read(asked.id);
    const record = recordOf(history, asked.revision);
    const from = asked.from ?? revisionsOf(history).find((other) => other < record.version);
    const earlier = from === undefined ? undefined : recordOf(history, from);
    return { revision: record.version, from, hooks: hookRows(record, earlier, history.releaseSecrets) };
  }

  private async read(releaseId: string) {
    const [workspace, clusterName, namespace = "", name = ""] = releaseId.split("/");
    const cluster = `${workspace}/${clusterName}`;
    const { state, message } = this.source.sync();
    if (!this.source.fleet().clusterIds().includes(cluster)) {
      if (state !== "live") throw new KubeError(0, message ?? "The management cluster has not been read yet");
      throw new HttpError(404, `There is no cluster ${cluster}.`);
    }
    const history = await readHistory(this.source, cluster, { namespace, name });
    if (!revisionsOf(history).length)
      throw new HttpError(404, `There is no release ${namespace}/${name} on ${cluster}.`);
    return { cluster, address: { namespace, name }, history };
  }

  private sideOf(
    release: Awaited<ReturnType<ReleasePages["read"]>>,
    wanted: RevisionChoice,
    namesPlace = false,
  ): ValuesSide {
    const { cluster, address, history } = release;
    const { version, config, chart } = recordOf(history, wanted.revision);
    const labels = this.source.fleet().find(CLUSTERS, cluster)?.metadata.labels;
    const place = namesPlace ? ` of ${address.namespace}/${address.name} on ${cluster}` : "";
    return {
      label: `Revision ${version}${place} (${chartText(chart) ?? "no chart"})`,
      values: config ?? {},
      defaults: chart.values ?? {},
      releaseSecrets: history.releaseSecrets,
      cluster: { id: cluster, rancherId: labels?.[LABEL.rancherId], displayName: labels?.[LABEL.displayName] },
    };
  }
}
