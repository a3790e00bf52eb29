import type { Fleet } from "@/lib/fleet/fleet";
import type { BundleDeployment } from "@/lib/fleet/types";
import { isWithin } from "@/lib/fleet/version";
import type { ReleaseSummary } from "@/lib/helm/release";
import type { Address } from "@/lib/kube/object";

/** A move from one version straight to another. No version in between ever runs. */
export interface VersionChange {
  from: string;
  to: string;
}

export type Certainty = "will" | "may";

export interface HazardVerdict {
  certainty: Certainty;
  /** What happens to this one bundle or release. */
  text: string;
  /** The likeliest new name of a bundle that is renamed. */
  renamedTo?: string;
}

export const will = (text: string): HazardVerdict => ({ certainty: "will", text });
export const may = (text: string): HazardVerdict => ({ certainty: "may", text });

export interface HazardFacts {
  id: string;
  title: string;
  /** It applies to a move from a version in the range `from` to one in the range `to`. */
  from: string;
  to: string;
  /** The same in words. */
  versions: string;
  source: string;
  remedy: string;
  /** Set when chance picks the victims, so that no release gets a plan of its own. */
  isRandom?: boolean;
}

export interface Hazard<Subject> extends HazardFacts {
  predictedUninstalls(subject: Subject, crossing: VersionChange): HazardVerdict | false | undefined;
}

/** With the running version unknown, every hazard of the new one is news. */
export const appliesTo = (hazard: HazardFacts, { from, to }: { from?: string; to: string }) =>
  isWithin(to, hazard.to) && (from === undefined || isWithin(from, hazard.from));

export interface DeploymentSubject {
  deployment: BundleDeployment;
  /** The same objects, as a controller of that version reads them. */
  fleetOn(version: string): Fleet;
}

export interface ReleaseSubject {
  release: Required<Address>;
  /** Absent on a cluster that cannot be read. */
  summary?: ReleaseSummary;
  /** Absent when the release is an orphan. */
  deployment?: BundleDeployment;
}

export const FLEET_ON_GITHUB = "https://github.com/rancher/fleet";
