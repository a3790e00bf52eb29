import type { Impact, Plan, Risk, Unread } from "@/lib/plan/types";

/** The JSON of the HTTP API for upgrades. The browser imports this file, so it holds types and constants only. */

/*
 * GET /api/upgrades?q=&risk=&state= and GET /api/upgrades/ID answer as /api/deletions does, for new versions of
 * bundles. POST /api/decisions takes their items, to approve or block. There, `not-held` means that Fleet has staged it
 * and no gate holds it, and the item's `message` says what it waits for, such as a pause.
 *
 * GET /api/upgrades/parts?key=&part= gives the Comparison of one of a plan's `upgrade.parts`, or 404 once that plan is
 * forgotten.
 */

export const PRODUCTS = ["rancher", "fleet"] as const;
export type Product = (typeof PRODUCTS)[number];

/** GET /api/versions */
export interface Versions {
  /** Such as "v2.6.6". Absent when it is not installed, or cannot be read. */
  running: Partial<Record<Product, string>>;
  /** The known versions after the running one, oldest first. */
  targets: Record<Product, { version: string; fleet: string }[]>;
}

export interface Move {
  from?: string;
  to?: string;
}

/** One known hazard, as it applies to this fleet. */
export interface HazardFinding {
  id: string;
  title: string;
  /** `will` only where it is certain. */
  certainty: "will" | "may";
  /** What happens here, and to which GitRepos or bundles. */
  text: string;
  remedy: string;
  /** A link. */
  source: string;
  /** The versions of Fleet that have it, in words. */
  versions: string;
  risk: Risk;
  plans: Plan[];
  /** Whether the gate, as it is now, would hold these deletions, and a sentence that says so. */
  gate?: { holds: boolean; text: string };
}

export interface UnprotectedRelease {
  cluster: string;
  bundle: string;
  release: string;
  reason: string;
}

/** GET /api/versions/report?rancher=V or ?fleet=V. With `format=markdown`, a file. 400 says what is wrong with V. */
export interface VersionReport {
  rancher?: Move;
  /** `to` is absent when the table does not say which Fleet comes with that Rancher. */
  fleet: Move;
  /** "This upgrade will delete longhorn" */
  headline: string;
  risk: Risk;
  impact: Impact;
  /** Worst first. */
  findings: HazardFinding[];
  /** The hazards of the versions crossed that touch nothing here. */
  cleared: Pick<HazardFinding, "id" | "title" | "source" | "versions">[];
  /** What cannot be told, such as that the version is newer than the table. */
  unknowns: string[];
  /** Facts that bear on the upgrade and add nothing to its risk. */
  notes?: string[];
  /** Releases that neither the gate nor a deployed `keepResources` protects. */
  unprotected: UnprotectedRelease[];
  unread: Unread[];
}

/** GET /api/what-if/objects?q=&kind= lists these. */
export interface EditableRow {
  /** `KIND/NAMESPACE/NAME` */
  id: string;
  kind: "Cluster" | "ClusterGroup" | "GitRepo";
  namespace: string;
  name: string;
}

/** GET /api/what-if/object?id= */
export interface EditableObject extends EditableRow {
  /** The fields that decide what is deployed where, as YAML. */
  text: string;
}

/** POST /api/what-if changes nothing. 400 and 413 say what is wrong with the input. */
export interface WhatIfRequest {
  /** Each is the text of a file, with any number of objects. */
  apply?: string[];
  /** `KIND/NAMESPACE/NAME` */
  delete?: string[];
}

export interface WhatIfReport {
  headline: string;
  risk: Risk;
  impact: Impact;
  /** Worst first. Only what this change adds to what is already pending. */
  plans: Plan[];
  /** Bundles that would be new on a cluster. */
  installs: { cluster: string; bundle: string }[];
  /** What cannot be told, apart from any one plan. */
  unknowns: string[];
  notes: string[];
  unread: Unread[];
}
