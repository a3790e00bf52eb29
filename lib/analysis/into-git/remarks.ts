import { counted, present, someOf, unique } from "@/lib/base/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { hasNews } from "@/lib/fleet/progress";
import { idOf, type KubeObject } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import type { Found } from "../drift-scan/found";
import type { sharingFolder } from "./origin";
import type { Claim, Proof } from "./proof";
import type { SpecPatch } from "./scope";

/** What an admin should know about a patch, in sentences. */

export function proofText({ rendered, alike, othersRendered }: Proof, { others }: Claim, changesFiles: boolean) {
  const rest = counted(others.length, "other cluster");
  return present([
    rendered.length > 0 &&
      `The patched bundle was rendered for ${someOf(rendered, 5)}, and gives the live value at each place that it takes.`,
    alike.length > 0 &&
      `Not rendered themselves, and given the same files and values as one of those: ${someOf(alike, 5)}.`,
    others.length > 0 && !changesFiles && `The files and options of the bundle's ${rest} stay exactly as they are.`,
    others.length > 0 && changesFiles && `The options of the bundle's ${rest} stay exactly as they are.`,
    othersRendered.length > 0 &&
      `It renders the same objects as before for ${someOf(othersRendered, 5)}. One cluster was rendered for each set of those options.`,
  ]);
}

/** Helm takes over only what is marked as its release's. */
export function adoptionDoubts(chosen: Found[]) {
  const isForeign = ({ finding, check }: Found) => {
    const { labels = {}, annotations = {} } = (finding.live as KubeObject).metadata;
    const owner = `${annotations["meta.helm.sh/release-namespace"]}/${annotations["meta.helm.sh/release-name"]}`;
    const isOwn = owner === check.release && labels["app.kubernetes.io/managed-by"] === "Helm";
    return !isOwn && !check.deployment.spec?.options?.helm?.takeOwnership;
  };
  const clusters = chosen.filter((it) => it.finding.state === "extra" && isForeign(it)).map(({ cluster }) => cluster);
  return clusters.length
    ? [
        `On ${someOf(clusters)}, the object is not marked as this release's, so Helm will refuse to take it over unless you set helm.takeOwnership.`,
      ]
    : [];
}

type Sharing = ReturnType<typeof sharingFolder>;

/** An entry selects a cluster by its name, whatever its workspace. */
export function sharingDoubts(fleet: Fleet, sharing: Sharing, chosen: Found[]) {
  const nameOf = (cluster: string) => cluster.split("/").at(-1);
  const names = new Set(chosen.map(({ cluster }) => nameOf(cluster)));
  return sharing.flatMap(({ bundle, sharesOptions }) => {
    const clusters = sharesOptions ? fleet.deploymentsOf(idOf(bundle)).map((it) => fleet.clusterIdOf(it)) : [];
    const reached = clusters.filter((cluster) => names.has(nameOf(cluster)));
    return reached.length
      ? [
          `The bundle ${idOf(bundle)} reads the same fleet.yaml, so the patch may change it too, on ${someOf(reached)}. That was not rendered.`,
        ]
      : [];
  });
}

/** For drift that the bundle renders with no patch. */
export const renderedAlreadyText = (chosen: Found[]) =>
  chosen.every(({ check }) => hasNews(check.deployment))
    ? "Git has this already, in a version that is not yet deployed. The row ends when it is."
    : "There is nothing to patch, since the bundle renders the live value already. That may come from helm.valuesFrom or from a lookup, and not from git.";

interface Circumstances {
  sharing: Sharing;
  chosen: Found[];
  /** All of the bundle's drift. */
  drift: Found[];
  spec: SpecPatch;
  /** How many clusters that were not chosen get a new revision. */
  redeployedOthers: number;
  isPartial: boolean;
}

export function notesOf({ chosen, drift, spec, redeployedOthers, isPartial, sharing }: Circumstances) {
  const clusters = new Set(chosen.map(({ cluster }) => cluster));
  const taken = new Set(chosen.map(({ cluster, finding }) => `${cluster} ${refKey(finding.ref)}`));
  const undone = drift
    .filter(({ finding }) => finding.state === "modified" || finding.state === "missing")
    .filter(
      ({ cluster, finding }) =>
        (redeployedOthers || clusters.has(cluster)) && !taken.has(`${cluster} ${refKey(finding.ref)}`),
    )
    .map(({ cluster, finding: { ref } }) => `${ref.kind} ${ref.name} on ${cluster}`);
  const waiting = chosen.filter(({ check }) => hasNews(check.deployment)).map(({ cluster }) => cluster);
  const copied = unique(present(spec.added.map(({ copyOf }) => copyOf?.name)));
  return present([
    undone.length > 0 &&
      `The deploy may undo other edits by hand, or fail on them: ${someOf(undone, 5)}. Each patch is made for git as it is now, so if you take several at once, merge them into one entry and one kustomization for each cluster.`,
    isPartial && "The deploy may undo the edits that this patch leaves out, or fail on them.",
    redeployedOthers > 0 &&
      `The bundle's files change, so Fleet also deploys a new revision to its ${counted(redeployedOthers, "other cluster")}, and runs any upgrade hooks there.`,
    sharing.length > 0 &&
      `The folder may also be that of ${someOf(sharing.map(({ bundle }) => idOf(bundle)))}, which was not rendered. So the patch is only for the chosen clusters, by their names. A new file gives that bundle a new revision too.`,
    copied.length > 0 &&
      `Fleet takes only the first entry that matches a cluster, so a new one repeats what ${someOf(copied)} gave it. A later change to the old entry will not reach the new one.`,
    waiting.length > 0 &&
      `A newer version of the bundle is not yet deployed on ${someOf(waiting)}. The patch is made on top of it.`,
    chosen[0]?.finding.isHook && "This object is a hook, so the row ends only when Helm runs that hook again.",
  ]);
}
