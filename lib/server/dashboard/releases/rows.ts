import { groupBy, unique } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { MARK } from "@/lib/fleet/agent";
import { bundleIdOf } from "@/lib/fleet/fleet";
import type { CorruptRelease, ReleaseSummary } from "@/lib/helm/release";
import { addressText } from "@/lib/kube/object";
import type { ReleaseRow } from "@/lib/server/views/releases";

export const CORRUPT = "corrupt";

type Newest = Omit<ReleaseSummary, "secretName"> | Omit<CorruptRelease, "secretName">;

const isRanchers = ({ annotations }: Pick<ReleaseSummary, "annotations">) =>
  Object.keys(annotations).some((name) => name.startsWith("catalog.cattle.io/"));

/** Rancher's charts keep their annotations when Fleet deploys them, so Fleet's mark comes first. */
export function rowOf(source: Source, cluster: string, release: Newest): ReleaseRow {
  const { namespace, name, revision } = release;
  const address = addressText(release);
  const deployments = source.fleet().deploymentsOn(cluster);
  const row = { id: `${cluster}/${address}`, cluster, namespace, name, revision };
  if ("problem" in release) {
    const deployment = deployments.find(({ status }) => status?.release?.startsWith(`${address}:`));
    return {
      ...row,
      status: CORRUPT,
      origin: deployment ? "fleet" : "helm",
      bundle: deployment && bundleIdOf(deployment),
    };
  }
  const { status, chart } = release;
  const bundle = release.annotations[MARK.bundle];
  if (!bundle) return { ...row, status, chart, origin: isRanchers(release) ? "rancher" : "helm" };
  const deployment = deployments.find(({ metadata }) => metadata.name === bundle);
  const workspace = cluster.split("/")[0];
  return {
    ...row,
    status,
    chart,
    origin: "fleet",
    bundle: deployment ? bundleIdOf(deployment) : `${workspace}/${bundle}`,
  };
}

const rowsOn = lastValueOfEach<ReleaseRow[]>();
const allRows = lastValueOfEach<ReleaseRow[]>();
const NONE: ReleaseRow[] = [];

/** By name, so that one release on many clusters stands together. */
export function releaseRows(source: Source): ReleaseRow[] {
  const fleet = source.fleet();
  const { compare } = new Intl.Collator("en", { numeric: true });
  const byCluster = fleet.clusterIds().map((cluster) => {
    const { state, installed } = source.cluster(cluster);
    if (state !== "read" || !installed) return NONE;
    return rowsOn(installed, [cluster, fleet.deploymentsOn(cluster)], () =>
      [...installed.readable, ...installed.corrupt]
        .map((release) => rowOf(source, cluster, release))
        .sort((a, b) => compare(a.id, b.id)),
    );
  });
  // Sorting the clusters and the names is far less work than sorting the rows.
  return allRows(source, byCluster, () => {
    const inOrder = byCluster.filter((rows) => rows.length).sort(([a], [b]) => compare(a?.id ?? "", b?.id ?? ""));
    const byName = groupBy(NONE.concat(...inOrder), ({ name }) => name);
    return NONE.concat(...[...byName].sort(([a], [b]) => compare(a, b)).map(([, rows]) => rows));
  });
}

export const clustersIn = oncePer((rows: ReleaseRow[]) =>
  unique(rows.map(({ cluster }) => cluster)).sort(new Intl.Collator("en", { numeric: true }).compare),
);

/** Closest first: the same bundle or address, then the same name, then the same chart. */
export function peersOf(release: ReleaseRow, rows: ReleaseRow[]) {
  const chartName = ({ chart }: ReleaseRow) => chart?.split(" ")[0];
  const likenesses = [
    (row: ReleaseRow) => (row.bundle && row.bundle === release.bundle) || addressText(row) === addressText(release),
    (row: ReleaseRow) => row.name === release.name,
    (row: ReleaseRow) => row.chart && chartName(row) === chartName(release),
  ];
  const others = rows.filter(({ id }) => id !== release.id);
  return unique(likenesses.flatMap((isLike) => others.filter(isLike))).map(({ id, cluster, namespace, name }) => ({
    id,
    cluster,
    namespace,
    name,
  }));
}
