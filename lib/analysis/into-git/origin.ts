import { type Fleet, sourceText } from "@/lib/fleet/fleet";
import { type Bundle, GIT_REPOS, HELM_OPS, LABEL } from "@/lib/fleet/types";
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
  const repo = fleet.find(GIT_REPOS, addressText({ namespace, name: repoName }));
  const path = repo && pathsOf(repo).find((it) => isNamedAfter(repoName, it, bundle));
  const id = labels[LABEL.commit]?.slice(0, 7);
  const commit = id ? `, at commit ${id}` : "";
  const folder =
    path === "." ? "the repository's root" : path ? `the folder ${path}` : `the folder of the bundle ${name}`;
  const where = `The patch is for ${folder}, in the ${sourceText(labels)}${commit}.`;
  return { kind: "GitRepo", file: "fleet.yaml", targets: ["targetCustomizations"], hasTargets: true, where };
}
