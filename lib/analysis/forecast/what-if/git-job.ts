import { isDeepStrictEqual } from "node:util";
import { present, someOf } from "@/lib/base/collections";
import { bundlesOfSource } from "@/lib/fleet/consequences";
import { BUNDLES, type Bundle, GIT_REPOS, type GitRepo, LABEL } from "@/lib/fleet/types";
import { isWithin } from "@/lib/fleet/version";
import { idOf } from "@/lib/kube/object";
import { builtByRepo, changesTargets, customizationsOf, printedCustomizations, withoutRepo } from "./built";
import type { FleetDraft } from "./draft";
import { named } from "./input";
import { addedPaths, bundleOutcomesUnderPaths, pathsOf } from "./paths";

/** What the job of a GitRepo would write and prune. */

const WITHOUT_PRUNING = "<0.3.10";
const PRUNING_PER_PATH = "0.3.10";

const supply = ({ isUntrusted }: FleetDraft) =>
  isUntrusted
    ? "A review builds Bundles only for a GitRepo as it is now"
    : "To find out, also apply the Bundles that fleet apply -o - prints";

function sourceChanges({ spec: old = {} }: GitRepo, { spec: now = {} }: GitRepo) {
  return present([
    old.repo !== now.repo && "repo",
    (old.branch || "master") !== (now.branch || "master") && "branch",
    (old.revision ?? "") !== (now.revision ?? "") && "revision",
    !isDeepStrictEqual(old.bundles ?? [], now.bundles ?? []) && "bundles",
  ]);
}

const withReadPaths = (before: GitRepo, after: GitRepo): GitRepo =>
  after.spec?.bundles?.length ? { ...after, spec: { ...after.spec, paths: before.spec?.paths } } : after;

function doubtAbout(before: GitRepo, after: GitRepo, isPathUnknown: boolean) {
  const changes = sourceChanges(before, after);
  if (changes.length) return `Only git knows what becomes of this bundle with the new ${changes.join(" and ")}`;
  if (isPathUnknown)
    return "A Bundle does not record its folder, and its name does not tell whether the new paths have it";
  if (before.spec?.targetNamespace && !after.spec?.targetNamespace)
    return "Without targetNamespace the release moves, unless its fleet.yaml names the same namespace";
  return undefined;
}

function prune(draft: FleetDraft, bundle: Bundle) {
  if (!isWithin(draft.before.version, WITHOUT_PRUNING)) return draft.remove(bundle);
  draft.notes.push(`Fleet ${draft.before.version} leaves ${named(bundle)} in place. Any later version prunes it.`);
}

/** Any change runs the job again. */
function doubtPruningPerPath(draft: FleetDraft, repo: GitRepo) {
  const paths = pathsOf(repo);
  if (!isWithin(draft.before.version, PRUNING_PER_PATH) || (paths.length < 2 && !paths.join().includes("*"))) return;
  for (const bundle of bundlesOfSource(draft.after, repo))
    draft.doubts.set(
      idOf(bundle),
      `Fleet ${draft.before.version} prunes once for each path, and so deletes the other paths' bundles.`,
    );
}

/** Unless the job has finished, the Bundle may only be behind its GitRepo. */
function explainOwnTargets(draft: FleetDraft, bundle: Bundle, { status }: GitRepo) {
  const differs = `${named(bundle)} does not have its GitRepo's targets`;
  if ((status?.gitJobStatus || "Current") === "Current")
    draft.notes.push(`${differs}, so Holdfast assumes that it has overrideTargets and keeps them.`);
  else draft.doubts.set(idOf(bundle), `${differs}, and the last job has not succeeded. ${supply(draft)}.`);
}

/** The GitRepo changes, and the files in git are not known. */
export function rebuild(draft: FleetDraft, before: GitRepo | undefined, after: GitRepo) {
  if (!before)
    return void draft.unknowns.push(`${named(after)} is new, and only git knows its bundles. ${supply(draft)}.`);
  const bundles = bundlesOfSource(draft.after, before);
  const read = withReadPaths(before, after);
  const outcomeOfDeployment = bundleOutcomesUnderPaths(before, read, bundles);
  for (const bundle of bundles) {
    const outcome = outcomeOfDeployment(bundle);
    const doubt = doubtAbout(before, after, outcome === "unknown");
    const customizations = customizationsOf(bundle, before);
    if (outcome === "pruned") prune(draft, bundle);
    else draft.put(builtByRepo(withoutRepo(bundle, before), after, customizations));
    if (doubt) draft.doubts.set(idOf(bundle), `${doubt}. ${supply(draft)}.`);
    if (!customizations && changesTargets(before, after)) explainOwnTargets(draft, bundle, before);
  }
  doubtPruningPerPath(draft, after);
  const added = addedPaths(before, read, bundles);
  const unseen = added.length
    ? `the new paths ${someOf(added)}`
    : sourceChanges(before, after).length && "its new source";
  if (unseen) draft.unknowns.push(`Only git knows the bundles of ${named(after)} in ${unseen}. ${supply(draft)}.`);
  if (bundles.length && !bundlesOfSource(draft.after, after).length)
    draft.notes.push(
      `${named(after)} would keep 0 of its ${bundles.length} bundles. Fleet prunes them even if the new paths turn out to hold nothing.`,
    );
}

/**
 * The job would write these. With the job's own label they are all that it writes, and the rest is pruned. Without it
 * they may be only some folders' Bundles.
 */
export function runJob(draft: FleetDraft, repo: GitRepo, printed: Bundle[]) {
  const before = draft.before.find(GIT_REPOS, idOf(repo)) ?? repo;
  draft.subjects.push(repo);
  const isComplete = printed.every(({ metadata }) => metadata.labels?.[LABEL.repo]);
  const all = bundlesOfSource(draft.after, repo);
  const outcomeOfDeployment = bundleOutcomesUnderPaths(before, withReadPaths(before, repo), all);
  for (const bundle of all.filter((other) => !printed.some((given) => idOf(given) === idOf(other)))) {
    if (isComplete || outcomeOfDeployment(bundle) === "pruned") {
      prune(draft, bundle);
      draft.edits.push({ before: bundle });
      continue;
    }
    draft.put(builtByRepo(withoutRepo(bundle, before), repo, customizationsOf(bundle, before)));
    draft.doubts.set(
      idOf(bundle),
      `It is not among the Bundles given, and is pruned if they are all that ${named(repo)} has. To say so, run fleet apply on all of its paths with --label ${LABEL.repo}=${repo.metadata.name}.`,
    );
  }
  for (const bundle of printed) {
    const customizations = printedCustomizations(bundle, before) ?? customizationsOf(bundle, repo);
    const built = builtByRepo(bundle, repo, customizations);
    draft.put(built);
    draft.edits.push({ before: draft.before.find(BUNDLES, idOf(built)), after: built });
    if (!customizations) draft.notes.push(`${named(built)} is taken with its own targets, in place of its GitRepo's.`);
  }
  doubtPruningPerPath(draft, repo);
}
