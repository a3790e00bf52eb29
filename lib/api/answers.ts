import type * as access from "@/lib/access/views";
import type * as drift from "@/lib/dashboard/drift-views";
import type * as guard from "@/lib/dashboard/guard-views";
import type * as upgrade from "@/lib/dashboard/upgrade-views";
import type * as views from "@/lib/dashboard/views";
import type { Comparison } from "@/lib/drift/types";

/** Each type of JSON that the API answers with. `npm run describe-api` turns these into answers.schema.json. */
export interface Answers {
  Failure: views.Failure;
  Nothing: Record<string, never>;
  Anything: object;
  SignInWays: access.SignInWays;
  SignedIn: access.SignedIn;
  Session: access.SessionView;
  Status: views.Status;
  Pending: views.List<views.DeletionSummary>;
  PendingDetail: views.DeletionDetail;
  Decided: { name: string };
  Bundles: views.List<views.BundleRow>;
  Clusters: views.List<views.ClusterRow>;
  History: views.List<views.HistoryRow>;
  Comparison: Comparison;
  Versions: upgrade.Versions;
  VersionReport: upgrade.VersionReport;
  Editables: views.List<upgrade.EditableRow>;
  Editable: upgrade.EditableObject;
  WhatIfReport: upgrade.WhatIfReport;
  Drift: drift.DriftList;
  DriftDetail: drift.DriftDetail;
  RuleProblems: views.List<drift.RuleProblemRow>;
  Releases: views.List<drift.ReleaseRow>;
  Release: drift.ReleaseDetail;
  Hooks: drift.ReleaseHooks;
  Coverage: views.List<guard.CoverageRow>;
  Crds: guard.CrdList;
  GuardPolicies: guard.Policies;
  GuardPolicy: guard.PolicyText;
  GuardPolicyPreview: guard.PolicyPreview;
  Unfinished: views.List<guard.UnfinishedRow>;
  Finishing: { deletion: string };
}
