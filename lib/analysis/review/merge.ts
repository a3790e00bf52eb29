import { isDeepStrictEqual } from "node:util";
import { groupBy, present, someOf } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import { type Fleet, sourceText } from "@/lib/fleet/fleet";
import { BUNDLES, type Bundle, GIT_REPOS, type GitRepo, LABEL } from "@/lib/fleet/types";
import { addressText, idOf, isA, isTerminating, type KubeObject } from "@/lib/kube/object";
import { FleetDraft } from "../forecast/what-if/draft";
import { strayFields } from "../forecast/what-if/fields";
import { runJob } from "../forecast/what-if/git-job";
import { named, objectsToApply } from "../forecast/what-if/input";
import { explainMerge } from "./causes";
import type { BuiltGitRepo } from "./types";

/** Works a checkout's Bundles into the fleet. Whoever opened the pull request wrote them, so none is taken at its word. */

/** A public chart is about 300 KiB as a Bundle, and none that Fleet can store is much over 1 MiB. */
const LARGEST_TEXT = { mebibytes: 32 };

/** Fleet sets these when it stores a Bundle. Each would make Holdfast read a Secret, or download with one. */
const ONLY_WHEN_STORED = ["helmOpOptions", "contentsId", "valuesHash"] as const;

function repoNamed(fleet: Fleet, id: string): GitRepo {
  const repo = fleet.find(GIT_REPOS, id);
  if (repo && isTerminating(repo)) throw new InputError(`${named(repo)} is being deleted, so its job runs no more`);
  if (repo) return repo;
  const others = someOf(fleet.all(GIT_REPOS).map(idOf));
  throw new InputError(`There is no GitRepo ${id} that you may review${others && `. There is ${others}`}`);
}

function asBundleOf(repo: GitRepo, object: KubeObject): Bundle {
  const refusal = (why: string) => new InputError(`${named(object)}, among the Bundles of ${named(repo)}, ${why}`);
  if (!isA(object, BUNDLES)) throw refusal("is not a Bundle");
  const { apiVersion, kind, spec, metadata } = object;
  const { name, namespace = repo.metadata.namespace, labels = {}, annotations } = metadata;
  if (namespace !== repo.metadata.namespace)
    throw refusal(`is for another workspace. Run fleet apply with --namespace ${repo.metadata.namespace}`);
  const own = { ...labels, [LABEL.repo]: labels[LABEL.repo] ?? repo.metadata.name };
  if (own[LABEL.repo] !== repo.metadata.name || labels[LABEL.helmOp] !== undefined)
    throw refusal("has the label of another GitRepo, or of a HelmOp");
  const stored = ONLY_WHEN_STORED.find((field) => spec?.[field]);
  if (stored) throw refusal(`has spec.${stored}, which only Fleet may set`);
  if (!spec?.resources?.length) throw refusal("has no files");
  return { apiVersion, kind, metadata: { name, namespace, labels: own, annotations }, spec };
}

function bundlesOf(repo: GitRepo, text: string): Bundle[] {
  let objects: KubeObject[];
  try {
    objects = text.trim() ? objectsToApply(text, LARGEST_TEXT) : [];
  } catch (error) {
    throw new InputError(`Cannot read the Bundles of ${named(repo)}: ${messageOf(error)}`);
  }
  // Paths that overlap print a folder twice.
  const byName = groupBy(
    objects.map((object) => asBundleOf(repo, object)),
    idOf,
  );
  return [...byName.values()].map(([bundle, ...twins]) => {
    if (twins.every((twin) => isDeepStrictEqual(twin, bundle))) return bundle;
    throw new InputError(
      `Two folders of ${named(repo)} give the bundle ${bundle.metadata.name}, and Fleet would deploy either. Give one another name: in its fleet.yaml`,
    );
  });
}

const repoIdOf = ({ metadata: { namespace, labels } }: Bundle) =>
  addressText({ namespace, name: labels?.[LABEL.repo] ?? "" });

/** A Bundle may move between two GitRepos of one review. Any other that exists already is someone else's. */
function checkOwners(draft: FleetDraft, bundles: Bundle[], reviewed: string[]) {
  for (const [id, [bundle, rival]] of groupBy(bundles, idOf)) {
    const live = draft.before.find(BUNDLES, id);
    const hasMoved = live && repoIdOf(live) !== repoIdOf(bundle);
    const owner = rival ?? (hasMoved && !reviewed.includes(repoIdOf(live)) ? live : undefined);
    if (owner)
      throw new InputError(
        `GitRepo ${repoIdOf(bundle)} would write over ${named(owner)} of ${sourceText(owner.metadata.labels) || "no GitRepo"}. Give it another name: in its fleet.yaml`,
      );
    if (hasMoved)
      draft.doubts.set(
        id,
        `It moves from GitRepo ${repoIdOf(live)} to ${repoIdOf(bundle)}, and is uninstalled if the first prunes it before the second has written it.`,
      );
  }
}

/** The management cluster once each GitRepo's job has run on the merge. Throws an `InputError`. */
export function draftOfMerge(fleet: Fleet, built: BuiltGitRepo[]): FleetDraft {
  const ids = built.map(({ id }) => id);
  if (!ids.length) throw new InputError("Give at least one GitRepo to review");
  const twice = ids.find((id, at) => ids.indexOf(id) !== at);
  if (twice) throw new InputError(`GitRepo ${twice} is given twice`);
  const jobs = built.map(({ id, bundles }) => {
    const repo = repoNamed(fleet, id);
    return { repo, bundles: bundlesOf(repo, bundles) };
  });
  const all = jobs.flatMap(({ bundles }) => bundles);
  const draft = new FleetDraft(fleet, explainMerge, true);
  checkOwners(draft, all, ids);
  draft.unknowns.push(...present(all.map((bundle) => strayFields(bundle, fleet.find(BUNDLES, idOf(bundle))))));
  for (const { repo, bundles } of jobs) runJob(draft, repo, bundles);
  return draft;
}
