import { maskedShapes } from "@/lib/masking/text";

/** What one deployment runs. All of it is masked. */

export interface Chart {
  name: string;
  version: string;
}

/** Why a chart or some images are not known. */
export interface Gap {
  text: string;
  /** Set while Holdfast is still finding out. */
  isPending?: boolean;
}

export interface Version {
  /** `release` is Helm's record on the cluster, and `fleet` is what Fleet has for the version that the agent applied. */
  from: "release" | "fleet";
  /** `plain` is a bundle of manifests or a kustomization, which has no chart of its own. */
  state: "chart" | "plain" | "not-installed" | "unknown";
  chart?: Chart;
  images: string[];
  gap?: Gap;
  /** A later revision that failed or is under way. Helm may have applied a part of it. */
  unfinished?: { status: string; chart?: Chart; images: string[] };
  /** Set when the deployed revision is not the one that Fleet reports. */
  notFleets?: string;
}

/** Equal ones are one object, so nobody may change it. */
export interface Running extends Version {
  /** The bundle's `NAMESPACE/NAME`, or `AGENTS` for the bundle of any cluster's agent. */
  column: string;
  /** Live images that the release does not declare. */
  drifted: string[];
  isBehind: boolean;
  hasFailed: boolean;
  /** The chart that Fleet wants there, if it is behind and that is known. */
  wanted?: Chart;
  why?: string;
}

/** Fleet makes a bundle for each cluster's agent. They are compared as one. */
export const AGENTS = "fleet-agent";

/** Fleet wraps what is no chart in one that has the bundle's name and the version v0.0.0, with a commit or hash after it. */
export function packagingOf(bundle: string, name: unknown, version: unknown): Pick<Version, "state" | "chart"> {
  const chart = { name: maskedShapes(String(name ?? "")), version: maskedShapes(String(version ?? "")) };
  return name === bundle && /^v?0\.0\.0(\+|$)/.test(chart.version) ? { state: "plain" } : { state: "chart", chart };
}
