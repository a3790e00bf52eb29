import { satisfies } from "semver";
import { unique } from "@/lib/base/collections";
import type { Capabilities } from "@/lib/kube/capabilities";
import { groupOf } from "@/lib/kube/object";
import { domainOf, type Reads } from "./reads";

/** A cluster as a chart is to see it. */
export interface SeenCluster extends Capabilities {
  /** The version is only assumed, so the chart may not refuse it. */
  isAssumed?: boolean;
  /** Also those that it does not list. */
  hasEveryApi?: boolean;
  /** A template that reads a field of its version fails. */
  hidesVersion?: boolean;
}

const OLDEST_MINOR = 16;
const NEWEST_MINOR = 36;
const ON_EVERY_CLUSTER =
  /^(v1|apps\/v1|(rbac\.authorization|apiextensions|scheduling|coordination)\.k8s\.io\/v1)(\/\w+)?$|^(batch|autoscaling|(networking|storage|admissionregistration)\.k8s\.io)\/v1$/;

const versionOf = (minor: number) => `v1.${minor}.99`;

function isReadable(api: string, reads: Reads) {
  if (reads.otherApis !== "computed") return reads.otherApis === "listed" || reads.apis.includes(api);
  const group = groupOf(api);
  return !group.includes(".") || reads.domains.has(domainOf(group));
}

/** Only as much of the cluster as the chart can tell from another. */
export function visiblePart(cluster: Capabilities, reads: Reads, constraint: unknown): SeenCluster {
  const apiVersions = cluster.apiVersions.filter((api) => isReadable(api, reads));
  return reads.version || constraint
    ? { ...cluster, apiVersions }
    : { kubeVersion: versionOf(NEWEST_MINOR), apiVersions };
}

/** Newest first: both ends of what the chart allows, and each version between at which it may change its mind. */
function minorsToTry({ version, minors }: Reads, constraint: unknown) {
  const known = Array.from({ length: NEWEST_MINOR - OLDEST_MINOR + 1 }, (_, age) => NEWEST_MINOR - age);
  const allowed = known.filter((it) => satisfies(versionOf(it), `${constraint ?? ""}`.replaceAll(",", " "), true));
  const range = allowed.length ? allowed : known;
  return range.filter((it, index) => index === 0 || (version && (index === range.length - 1 || minors.includes(it))));
}

/** What a cluster that cannot be asked might be, as far as the chart can tell. The likeliest is first. */
export function possibleClusters(reads: Reads, constraint: unknown): SeenCluster[] {
  const certain = reads.apis.filter((api) => ON_EVERY_CLUSTER.test(api));
  const open = reads.apis.filter((api) => !certain.includes(api));
  const cluster = (minor: number, apis: string[], hasEveryApi = false): SeenCluster => ({
    kubeVersion: versionOf(minor),
    apiVersions: [...certain, ...apis],
    isAssumed: true,
    hasEveryApi,
  });
  const minors = minorsToTry(reads, constraint);
  const [newest = NEWEST_MINOR] = minors;
  const stable = open.filter((api) => !/\/v\d+(alpha|beta)/.test(api));
  const clusters = [
    cluster(newest, stable),
    ...[newest, minors.at(-1) ?? newest].flatMap((it) => [
      cluster(it, []),
      cluster(it, open, Boolean(reads.otherApis)),
    ]),
    ...minors.map((minor) => cluster(minor, stable)),
    ...open.map((api) => cluster(newest, [api])),
  ];
  return unique(clusters.map((it) => JSON.stringify(it))).map((it) => JSON.parse(it));
}
