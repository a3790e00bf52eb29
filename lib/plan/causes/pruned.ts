import { present } from "@/lib/base/collections";
import { lastValueOfEach } from "@/lib/base/memo";
import { gitJobUser } from "@/lib/fleet/bundle-deletions";
import { bundlesOfSource } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { type BundleDeployment, GIT_REPOS, type GitRepo, LABEL } from "@/lib/fleet/types";
import { idOf, isTerminating } from "@/lib/kube/object";
import type { Cause } from "../types";
import { cause } from "./cause";
import { commitIn } from "./commit";

/** A git job need not run at once after an upgrade, but a prune that comes later than this is not blamed on it. */
const UPGRADE_BLAMED_FOR_MS = 7 * 24 * 3600 * 1000;
const EDIT_BLAMED_FOR_MS = 3600 * 1000;
const PRUNED = "pruned by the git job";

interface Pruned {
  bundle: string;
  /** The commit that the bundle was last written at. */
  commit?: string;
  deployedAt?: string;
  prunedAt?: string;
  /** Who asked to delete it, if that was seen. */
  by?: string;
}

const liveBundlesOf = (fleet: Fleet, repo: GitRepo) =>
  bundlesOfSource(fleet, repo).filter((bundle) => !isTerminating(bundle));

/** The commit that the repo is at now. Its status and its remaining Bundles get a new one at different times. */
export function commitAfter(fleet: Fleet, repo: GitRepo, before: string | undefined) {
  const known = present([
    repo.status?.commit,
    ...liveBundlesOf(fleet, repo).map(({ metadata }) => metadata.labels?.[LABEL.commit]),
  ]);
  return known.find((commit) => commit !== before) ?? known[0];
}

function upgradeBefore({ upgrade }: Fleet, { deployedAt, prunedAt }: Pruned) {
  if (!upgrade) return undefined;
  const at = Date.parse(upgrade.at);
  const isAfterDeploy = !deployedAt || Date.parse(deployedAt) <= at;
  const isRecent = !prunedAt || Date.parse(prunedAt) - at < UPGRADE_BLAMED_FOR_MS;
  return isAfterDeploy && isRecent ? { from: upgrade.from, to: upgrade.to } : undefined;
}

/** What was last edited in the GitRepo that could have caused this prune. A later upgrade, or an added path, could not. */
function sourceChange(fleet: Fleet, repo: GitRepo, { prunedAt }: Pruned) {
  const [last] = fleet.journal.earlier(GIT_REPOS, idOf(repo));
  if (!last || (fleet.upgrade && Date.parse(fleet.upgrade.at) > Date.parse(last.until))) return undefined;
  if (prunedAt && Date.parse(prunedAt) - Date.parse(last.until) > EDIT_BLAMED_FOR_MS) return undefined;
  const [before, now] = [last.object.spec, repo.spec];
  const fields = present([
    (before?.paths ?? ["."]).some((path) => !(now?.paths ?? ["."]).includes(path)) && "paths",
    before?.branch !== now?.branch && "branch",
    before?.repo !== now?.repo && "repo",
  ]);
  return fields.join(" and ");
}

const formerBundles = lastValueOfEach<number>();

/** A mistyped path or an empty branch is no error to the git job until it has pruned everything. */
function emptiedText(fleet: Fleet, repo: GitRepo) {
  if (liveBundlesOf(fleet, repo).length) return "";
  const isItsOwn = ({ metadata: { labels = {} } }: BundleDeployment) =>
    labels[LABEL.repo] === repo.metadata.name && labels[LABEL.bundleNamespace] === repo.metadata.namespace;
  const had = formerBundles(
    repo,
    [fleet.deployments],
    () => [...fleet.deployments.byBundle.values()].filter((own) => own.some(isItsOwn)).length,
  );
  return had ? `. The source produced 0 bundles, and had ${had}` : "";
}

/** Why a Bundle of a GitRepo is gone. Where the request was not seen, only a change in git or the GitRepo points to its job. */
export function prunedCause(fleet: Fleet, repo: GitRepo, pruned: Pruned): Cause {
  const { bundle, by } = pruned;
  const name = `GitRepo ${repo.metadata.name}`;
  const rewrite = `force an update of ${name} so that its job writes the Bundles again`;
  const words = (what: string, remedy: string) => ({
    text: `Bundle ${bundle} was ${what}`,
    summary: `Bundles of ${name} were ${what}`,
    remedy,
  });
  if (by && by !== gitJobUser(repo))
    return cause("bundle-deleted", [idOf(repo), by], words(`deleted by ${by}`, `If that was a mistake, ${rewrite}.`));

  const commit = commitAfter(fleet, repo, pruned.commit);
  const explain = (code: string, what: string, remedy: string, emptied = by ? emptiedText(fleet, repo) : "") =>
    cause(code, [idOf(repo), commit], words(what + emptied, remedy));
  const isNew = pruned.commit !== undefined && commit !== pruned.commit;
  const afterChange = (code: string, change: string, remedy: string) => ({
    ...explain(code, `${PRUNED}, ${change}`, remedy, emptiedText(fleet, repo)),
    ...(isNew && { commit: commitIn(repo, commit) }),
  });

  const changed = sourceChange(fleet, repo, pruned);
  if (changed)
    return afterChange(
      "source-changed",
      `after the GitRepo's ${changed} changed`,
      `Restore the ${changed} of ${name}.`,
    );
  const went = by ? PRUNED : `deleted by hand or ${PRUNED}`;
  if (!commit || !pruned.commit) return explain("pruned", went, `Restore the bundle's path in ${name}, or ${rewrite}.`);
  const short = commit.slice(0, 7);
  if (isNew) {
    const remedy = `Revert commit ${short}, or otherwise restore the bundle's path and name in ${name}.`;
    return afterChange("pruned", `at the new commit ${short}`, remedy);
  }
  const upgrade = upgradeBefore(fleet, pruned);
  if (!upgrade) {
    const remedy = `Nothing changed in git. Check the GitRepo's paths, then ${rewrite}.`;
    return explain("pruned-without-commit", `${went}, with no new commit`, remedy);
  }
  const what = `${by ? "" : "probably "}${PRUNED}, with no new commit, after Fleet went from ${upgrade.from} to ${upgrade.to}`;
  const remedy = `Nothing changed in git. Move to a version of Fleet that does not prune these Bundles, such as ${upgrade.from}, then ${rewrite}.`;
  return { ...explain("pruned-by-upgrade", what, remedy, ""), upgrade };
}
