import { satisfies, valid } from "semver";
import type { Workload } from "@/lib/kube/resources";

/** The version in an image's tag, as `v1.2.3`. A pre-release counts as the release that it leads to. */
export function imageVersion(image: string | undefined): string | undefined {
  const numbers = image?.split("@")[0]?.match(/:v?(\d+\.\d+\.\d+)[^/:]*$/)?.[1];
  return numbers && valid(numbers) ? `v${numbers}` : undefined;
}

export const workloadVersion = (workload: Workload | undefined) =>
  imageVersion(workload?.spec?.template?.spec?.containers?.[0]?.image);

export const RANCHER_NAMESPACE = "cattle-system";

/** Rancher's Deployment takes its name from its Helm release, so it is known by its image. */
export const rancherImage = ({ metadata, spec }: Workload) =>
  metadata.namespace === RANCHER_NAMESPACE
    ? spec?.template?.spec?.containers
        ?.map(({ image }) => image)
        .find((image) => /(^|\/)rancher[:@][^/]*$/.test(image ?? ""))
    : undefined;

const answers = new Map<string, boolean>();

/** An unknown version is in no range. Targeting asks this for every deployment, so the few answers are remembered. */
export function isWithin(version: string | undefined, range: string): boolean {
  if (version === undefined) return false;
  const answer = answers.get(version + range) ?? satisfies(version, range);
  answers.set(version + range, answer);
  return answer;
}

/** The versions of Fleet that behave in each of these ways. */
export const VERSIONS = {
  /** A name of exactly the greatest length is shortened too. */
  shorteningAtTheLimit: "<0.5.3",
  /** A name that is cut after a dash gets a second one before its hash. */
  doublingDashes: "<0.7.1",
  withoutKeepResources: "<0.7.0",
  keepingUntargetedDeployments: ">=0.10.0 <0.12.1",
  withoutDisplayNameTargets: "<0.13.7 || >=0.14.0 <0.14.2",
  /** Up to Helm 3.16, an object that only moves to another API group is not deleted. */
  matchingWithoutGroup: "<0.12.0",
  deletingOnFailedUpdate: ">=0.13.5 <0.13.9",
  withoutCopiedResources: "<0.14.0",
  /** A dependency counts by its Ready condition. Later agents go by its state. */
  dependingOnReadyCondition: "<0.14.0",
  purgingByGitRepo: ">=0.14.1",
  /** Helm 4 lists a release whose newest record is superseded, and Helm 3 does not. */
  uninstallingSupersededRecords: ">=0.15.0",
  whereCustomizationsSelect: "<0.16.0",
  /** https://github.com/rancher/fleet/issues/4572 */
  uninstallingPendingInstalls: ">=0.13.2 <0.13.10 || >=0.14.0 <0.14.4",
  /** The agent installs under a shortened name, and looks for the full one: https://github.com/rancher/fleet/issues/5261 */
  disowningShortenedNames: "<0.15.6 || 0.16.0",
  /** The dry run before each deploy answers `lookup`, if the agent finds a call of it in the top chart. */
  answeringLookupInDryRun: ">=0.14.1",
  /** It finds such a call inside a `define` or `block` too. */
  findingLookupInDefines: ">=0.16.0",
  /** Helm 3 patches objects, and never asks who owns a field. */
  withoutServerSideApply: "<0.15.0",
  /** From Helm 3.18, a hook can ask for its log. The agent gives Helm no writer for that. */
  ignoringHookLogs: "<0.12.4",
} as const;

export interface VersionUpgrade {
  from: string;
  to: string;
  at: string;
}

/** A Deployment keeps the ReplicaSets of its earlier images, so the last upgrade can be read back at any time. */
export function lastUpgrade(replicaSets: Workload[], running: string | undefined): VersionUpgrade | undefined {
  const revision = ({ metadata }: Workload) => Number(metadata.annotations?.["deployment.kubernetes.io/revision"] ?? 0);
  const newestFirst = replicaSets.toSorted((a, b) => revision(b) - revision(a));
  const earlier = newestFirst.findIndex((replicaSet) => workloadVersion(replicaSet) !== running);
  const from = workloadVersion(newestFirst[earlier]);
  const at = newestFirst[earlier - 1]?.metadata.creationTimestamp;
  return from && running && at ? { from, to: running, at } : undefined;
}
