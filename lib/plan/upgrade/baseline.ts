import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { ReleaseRecord } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";

/** What Helm upgrades from. */
export interface UpgradeBaseline {
  /** Absent for an install. */
  record?: ReleaseRecord;
  /** The revision that the deploy would become. */
  revision: number;
  /** Helm takes this from the newest record, also from one that failed. */
  applyMethod?: unknown;
  /** The objects of a deploy that began and has not ended. If it was interrupted, the agent rolls it back first. */
  unfinished: KubeObject[];
}

const GONE = ["uninstalling", "uninstalled"];

/** `records` are newest first. Helm compares with the last revision that succeeded, and only else with one that failed. */
export function baselineOf(records: ReleaseRecord[]): UpgradeBaseline {
  const [newest] = records;
  if (!newest || GONE.includes(newest.info.status)) return { revision: 1, unfinished: [] };
  const record = records.find(({ info }) => info.status === "deployed") ?? newest;
  const isUnfinished = newest !== record && newest.info.status.startsWith("pending-");
  const unfinished = isUnfinished ? manifestOf(newest).objects : [];
  return { record, revision: newest.version + 1, applyMethod: newest.apply_method, unfinished };
}
