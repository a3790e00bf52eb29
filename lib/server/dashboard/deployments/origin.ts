import { present } from "@/lib/base/collections";
import { type Fleet, sourceText } from "@/lib/fleet/fleet";
import { repoFailureOf } from "@/lib/fleet/state";
import { type Bundle, type DeploymentOptions, GIT_REPOS, LABEL } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import type { Labels } from "@/lib/kube/object";
import { messageMasker, publicWordsIn } from "@/lib/masking/messages";
import { maskedShapes } from "@/lib/masking/text";
import { commitIn } from "@/lib/plan/causes/commit";
import type { Origin } from "@/lib/server/views/deployments";
import { bundleErrorOf } from "./reasons";

/** A URL's user and query can be credentials of any shape. */
const bareUrl = (url: string) => maskedShapes(url.replace(/(:\/\/).*@(?!sha256:)/, "$1").replace(/\?.*/s, ""));

export const repoOf = (fleet: Fleet, bundleId: string, labels: Labels | undefined) =>
  fleet.find(GIT_REPOS, `${workspaceOf(bundleId)}/${labels?.[LABEL.repo]}`);

function wantedChartOf({ chart, version, repo }: DeploymentOptions["helm"] = {}) {
  const parts = present([chart && bareUrl(chart), version, repo && `from ${bareUrl(repo)}`]);
  return version || repo || chart?.includes("://") ? parts.join(" ") : undefined;
}

/** `bundle` is absent when it is gone, or is of a workspace that the visitor may not see. */
export function originOf(
  fleet: Fleet,
  id: string,
  { bundle, labels, options }: { bundle?: Bundle; labels?: Labels; options?: DeploymentOptions },
): Origin {
  const repo = repoOf(fleet, id, labels);
  const { repo: url, revision, branch, paths = [] } = repo?.spec ?? {};
  const failure = repoFailureOf(repo);
  const mask = messageMasker({ publicWords: publicWordsIn([repo?.metadata.name, revision, branch, ...(paths ?? [])]) });
  const repoError = failure && `Fleet cannot bring the GitRepo up to date: ${mask(failure.message ?? "")}`;
  return {
    source: sourceText(labels),
    repo: url && bareUrl(url),
    ref: revision || branch,
    commit: commitIn(repo, labels?.[LABEL.commit]),
    wantedChart: wantedChartOf(options?.helm ?? undefined),
    error: (bundle && bundleErrorOf(bundle)) || repoError,
  };
}
