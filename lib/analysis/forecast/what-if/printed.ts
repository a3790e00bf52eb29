import { someOf, unique } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import type { Fleet } from "@/lib/fleet/fleet";
import { BUNDLES, type Bundle, GIT_REPOS, type GitRepo, LABEL } from "@/lib/fleet/types";
import { addressText, idOf, isA, type KubeObject } from "@/lib/kube/object";
import { hasPrintedTargets } from "./built";

/** Finds whose Bundles `fleet apply -o -` printed. Unless it is told, it knows no GitRepo and no workspace. */

const DEFAULT_OF_FLEET_APPLY = "fleet-local";

/** A Bundle that was read from the cluster or written by hand is an edit of that one Bundle. */
export function isPrinted(object: KubeObject): object is Bundle {
  if (!isA(object, BUNDLES) || !object.spec?.resources || object.metadata.uid || object.spec.valuesHash) return false;
  return Boolean(object.metadata.labels?.[LABEL.repo]) || hasPrintedTargets(object);
}

function candidatesFor(fleet: Fleet, { metadata: { name, labels } }: Bundle): KubeObject[] {
  const repos = fleet.all(GIT_REPOS);
  const label = labels?.[LABEL.repo];
  if (label) return repos.filter(({ metadata }) => metadata.name === label);
  const namesakes = fleet.all(BUNDLES).filter(({ metadata }) => metadata.name === name);
  const repoOf = ({ metadata }: Bundle) =>
    fleet.find(GIT_REPOS, addressText({ namespace: metadata.namespace, name: metadata.labels?.[LABEL.repo] ?? "" }));
  return [
    ...namesakes.map((bundle) => repoOf(bundle) ?? bundle),
    ...repos
      .filter(({ metadata }) => `${name}-`.startsWith(`${metadata.name}-`))
      .sort((a, b) => b.metadata.name.length - a.metadata.name.length),
  ];
}

/** The GitRepo that builds this Bundle, or else the Bundle of no GitRepo that it replaces. */
function homeOf(fleet: Fleet, bundle: Bundle): KubeObject | undefined {
  const { namespace = DEFAULT_OF_FLEET_APPLY, name } = bundle.metadata;
  const candidates = candidatesFor(fleet, bundle);
  const here = candidates.find(({ metadata }) => metadata.namespace === namespace);
  if (here || namespace !== DEFAULT_OF_FLEET_APPLY) return here;
  const workspaces = unique(candidates.map(({ metadata }) => metadata.namespace ?? ""));
  if (workspaces.length < 2) return candidates[0];
  throw new InputError(`Bundle ${name} could belong in ${someOf(workspaces)}. Run fleet apply with --namespace`);
}

export interface PrintedTarget {
  bundle: Bundle;
  repo?: GitRepo;
  /** Set when the Bundle's own namespace was not taken at its word. */
  isMoved: boolean;
}

export function placed(fleet: Fleet, bundles: Bundle[]): PrintedTarget[] {
  const homes = bundles.map((bundle) => homeOf(fleet, bundle));
  const [only, ...others] = unique(homes.filter((home) => home !== undefined));
  return bundles.map((bundle, at) => {
    const { namespace = DEFAULT_OF_FLEET_APPLY, labels } = bundle.metadata;
    // A new bundle with a name of its own goes with those that it was printed with.
    const isBeside = !others.length && [DEFAULT_OF_FLEET_APPLY, only?.metadata.namespace].includes(namespace);
    const home = homes[at] ?? (isBeside && !labels?.[LABEL.repo] ? only : undefined);
    const moved = { ...bundle, metadata: { ...bundle.metadata, namespace: home?.metadata.namespace ?? namespace } };
    return {
      bundle: moved,
      repo: home && isA(home, GIT_REPOS) ? home : undefined,
      isMoved: idOf(moved) !== idOf(bundle),
    };
  });
}
