import type { Fleet } from "@/lib/fleet/fleet";
import type { BundleDeployment, BundleFile, DeploymentOptions } from "@/lib/fleet/types";
import type { Values } from "@/lib/helm/yaml";
import type { StandIns } from "@/lib/masking/stand-ins";
import type { Reading } from "@/lib/plan/plan";
import type { Cause, Plan } from "@/lib/plan/types";
import type { Pair } from "@/lib/plan/upgrade/pairs";

/** What Fleet would stage for a deployment after a change that has not been made. */
export interface Desired {
  /** Merged and templated, with `helm.values` in place. */
  options: DeploymentOptions;
  /** Absent for a HelmOp and for files in an OCI registry, which are fetched as the deployment says. */
  files?: BundleFile[];
  /** Set when its author may not read secrets, as that of a pull request. Its templates then get none. */
  untrusted?: Untrusted;
}

export interface Untrusted {
  /** Those in `options` so far, which are the first variant. */
  standIns: StandIns;
  /** Set when the values read something secret of the Cluster: `helm.values` with the second variant. */
  otherValues?: Values;
  /** What is secret of the Cluster, which the deployed version may repeat under any name. */
  clusterSecrets: string[];
}

export interface UpgradeRequest {
  fleet: Fleet;
  /** For a bundle that is new on its cluster, one as Fleet would create it, with no status. */
  deployment: BundleDeployment;
  /** By default, what is staged on the deployment. */
  desired?: Desired | { unknown: string };
  /** By default, `upgradeCause` of the deployment. */
  cause?: Cause;
  /** The deployments that the same change deploys anew. */
  alongside?: Pick<UpgradeRequest, "deployment" | "desired">[];
  /** Set when `desired` has real values, and what is deployed comes from a snapshot, which may have masked them. */
  meetsMasks?: boolean;
  /** An earlier deployment of this name on this cluster was kept, or may have left something behind. */
  hasLeftovers?: boolean;
  /** Reads the whole cluster. It is called only when the release alone does not settle the plan. */
  read: () => Promise<Reading>;
}

export interface PlannedUpgrade {
  /** The upgrade, then the uninstalls that it sets off. Empty for a first install that deletes nothing. */
  plans: Plan[];
  /** The newest revision of the release that the plans start from. 0 when there is none, absent when unread. */
  fromRevision?: number;
  /** On the management cluster: all objects of the two versions, which may be Fleet's own. They are not masked. */
  shipped?: Pair[];
}
