import type { BundleFile, DeploymentOptions } from "@/lib/fleet/types";
import type { Values } from "@/lib/helm/yaml";
import type { Capabilities } from "@/lib/kube/capabilities";
import type { Address, Kind, KubeObject } from "@/lib/kube/object";

/** The objects that a `lookup` finds, or `undefined` when that is not known. An empty name asks for a list. */
export type Lookup = (type: Kind, address: Required<Address>) => Promise<KubeObject[] | undefined>;

/** A place in the values that has a stand-in. */
export interface WithheldLeaf {
  keys: string[];
  isText: boolean;
}

export interface Withheld {
  /** The same values and answers with other stand-ins. */
  values: Values;
  lookup?: Lookup;
  /** The kinds that `lookup` has so far found, and not given as they are. */
  kinds(): string[];
  /** The stand-ins among the values, and what to say if the chart may ask what one is. */
  inValues?: { leaves: WithheldLeaf[]; doubt: string };
}

export interface RenderInput {
  /** The BundleDeployment's name. */
  bundle: string;
  files: BundleFile[];
  /** Its `helm.values` and `helm.valuesFrom` are not read. */
  options: DeploymentOptions;
  /** All that the agent passes to Helm, or that Helm reuses. */
  values: Values;
  /** Texts that no message may quote. */
  secrets: string[];
  release: Required<Address>;
  /** The revision that this would become. 1 is an install. */
  revision: number;
  agentVersion?: string;
  /** Absent when the cluster cannot be asked. */
  capabilities?: Capabilities;
  /** Absent when the cluster cannot be asked. */
  lookup?: Lookup;
  /** Set when `values` and `lookup` may have stand-ins for what the chart must not get. */
  withheld?: Withheld;
}
