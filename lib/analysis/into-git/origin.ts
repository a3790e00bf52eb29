import { posix } from "node:path";
import { type Fleet, sourceText } from "@/lib/fleet/fleet";
import { BUNDLES, type Bundle, GIT_REPOS, type GitRepo, HELM_OPS, LABEL } from "@/lib/fleet/types";
import { addressText, idOf } from "@/lib/kube/object";
import { isNamedAfter, pathsOf } from "../forecast/what-if/paths";
import type { Keys } from "./edits";

/** Where a bundle's options are written. */
export interface Origin {
  kind: "GitRepo" | "HelmOp" | "Bundle";
  /** "fleet.yaml", or "the HelmOp fleet-default/redis". */
  file: string;
  /** Where that has its list of targets. */
  targets: Keys;
  /** False where Fleet has made up the bundle's one target. */
  hasTargets: boolean;
  /** For the admin. */
  where: string;
}

export function originOf(fleet: Fleet, bundle: Bundle): Origin {
  const { name, namespace, labels = {} } = bundle.metadata;
  const [repoName, helmOpName] = [labels[LABEL.repo], labels[LABEL.helmOp]];
  const inObject = { targets: ["spec", "targets"], hasTargets: true };
  if (helmOpName) {
    const id = addressText({ namespace, name: helmOpName });
    const helmOp = fleet.find(HELM_OPS, id);
    const hasTargets = !helmOp || Boolean(helmOp.spec?.targets?.length);
    const where = `The bundle comes from the HelmOp ${id}. Make the change wherever you keep its manifest.`;
    return { ...inObject, kind: "HelmOp", file: `the HelmOp ${id}`, hasTargets, where };
  }
  if (!repoName) {
    const where = `The Bundle ${idOf(bundle)} has no GitRepo, so make the change wherever you keep it. Its files are its spec.resources. If fleet apply makes it, what is under spec goes into fleet.yaml, with targets as targetCustomizations.`;
    return { ...inObject, kind: "Bundle", file: `the Bundle ${idOf(bundle)}`, where };
  }
  const repo = repoOf(fleet, bundle);
  const path = repo && pathsOf(repo).find((it) => isNamedAfter(repoName, it, bundle));
  const id = labels[LABEL.commit]?.slice(0, 7);
  const commit = id ? `, at commit ${id}` : "";
  const folder =
    path === "." ? "the repository's root" : path ? `the folder ${path}` : `the folder of the bundle ${name}`;
  const named = repo?.spec?.bundles?.some(({ options }) => options)
    ? " If its spec.bundles names an options file for this bundle, read fleet.yaml as that file."
    : "";
  const where = `The patch is for ${folder}, in the ${sourceText(labels)}${commit}.${named}`;
  return { kind: "GitRepo", file: "fleet.yaml", targets: ["targetCustomizations"], hasTargets: true, where };
}

function repoOf(fleet: Fleet, { metadata: { namespace, labels } }: Bundle) {
  const name = labels?.[LABEL.repo];
  return name ? fleet.find(GIT_REPOS, addressText({ namespace, name })) : undefined;
}

/** One repository has many URLs, so an equal commit counts too. */
function followTheSame(a: GitRepo, b: GitRepo) {
  const refOf = ({ spec }: GitRepo) => spec?.revision || spec?.branch || "master";
  const isSameRepo = [
    a.spec?.repo && a.spec.repo === b.spec?.repo,
    a.status?.commit && a.status.commit === b.status?.commit,
  ];
  return isSameRepo.some(Boolean) && refOf(a) === refOf(b);
}

/**
 * The other bundles that a commit to this one's folder may change. Those of another GitRepo read the same fleet.yaml. Those
 * that one GitRepo makes from one base share only files.
 */
export function sharingFolder(fleet: Fleet, bundle: Bundle): { bundle: Bundle; sharesOptions: boolean }[] {
  const repo = repoOf(fleet, bundle);
  if (!repo) return [];
  const bases = repo.spec?.bundles?.map(({ base = "" }) => posix.resolve("/", base)) ?? [];
  const path = pathsOf(repo).find((it) => isNamedAfter(repo.metadata.name, it, bundle));
  const folderIn = ({ metadata }: Bundle, { metadata: { name } }: GitRepo) =>
    metadata.name.startsWith(`${name}-`) ? metadata.name.slice(name.length + 1) : metadata.name;
  return fleet.all(BUNDLES).flatMap((other) => {
    const its = idOf(other) !== idOf(bundle) && repoOf(fleet, other);
    if (!its || (its !== repo && !followTheSame(its, repo))) return [];
    const isShared =
      its === repo
        ? new Set(bases).size < bases.length
        : folderIn(other, its) === folderIn(bundle, repo) || (path && isNamedAfter(its.metadata.name, path, other));
    return isShared ? [{ bundle: other, sharesOptions: its !== repo }] : [];
  });
}
