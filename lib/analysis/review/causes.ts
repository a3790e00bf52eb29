import { someOf } from "@/lib/base/collections";
import { sourceText } from "@/lib/fleet/fleet";
import { releaseOf, reportedRelease } from "@/lib/fleet/release-name";
import { targeting } from "@/lib/fleet/targeting";
import { BUNDLE_DEPLOYMENTS, type Bundle, type Cluster, LABEL } from "@/lib/fleet/types";
import { addressText, idOf } from "@/lib/kube/object";
import { cause } from "@/lib/plan/causes/cause";
import type { Effect, Explain, FleetDraft } from "../forecast/what-if/draft";

/** Why a merge does what it does, in words for the author of the pull request. */

type Place = Parameters<Explain>[1];

const KEEP_FIRST = "first merge keepResources: true in its fleet.yaml, and wait until that is deployed";
const RETARGET = `If that is not meant, restore its targets. To leave it running without Fleet, ${KEEP_FIRST}.`;

const namespaceOf = ({ spec }: Bundle) => spec?.namespace || spec?.defaultNamespace || "";

/** The new bundles that may be this one under another name. A Bundle does not record its folder. */
function successorsOf({ edits, after: fleet }: FleetDraft, old: Bundle, cluster: Cluster) {
  const isOfRepo = ({ metadata }: Bundle) => metadata.labels?.[LABEL.repo] === old.metadata.labels?.[LABEL.repo];
  const added = edits
    .flatMap(({ before, after }): Bundle[] => (after && !before ? [after] : []))
    .filter((bundle) => targeting(fleet, bundle, cluster) === "targeted");
  const alike = added.filter((bundle) => namespaceOf(bundle) === namespaceOf(old));
  const same = alike.filter(({ spec }) => spec?.helm?.chart === old.spec?.helm?.chart);
  return ([same, alike].find(({ length }) => length) ?? added.filter(isOfRepo)).map(({ metadata }) => metadata.name);
}

function removal(draft: FleetDraft, { bundle, cluster }: Place) {
  const { name, labels } = bundle.metadata;
  const deployment = draft.before.find(BUNDLE_DEPLOYMENTS, addressText({ namespace: cluster.status?.namespace, name }));
  const release = deployment ? (reportedRelease(deployment) ?? releaseOf(deployment)).name : name;
  const pin = `pin the old names in its fleet.yaml: "name: ${name}" and "helm.releaseName: ${release}"`;
  const successors = someOf(successorsOf(draft, bundle, cluster));
  const lost = `The pull request takes the bundle ${name} out of ${sourceText(labels)}`;
  return successors
    ? {
        text: `${lost} and adds ${successors}. To Fleet a renamed or moved folder is a new bundle, so it uninstalls the old one`,
        remedy: `If the folder was renamed or moved, ${pin}. If it is meant to go but its data is not, ${KEEP_FIRST}.`,
      }
    : {
        text: `${lost}, so Fleet uninstalls it`,
        remedy: `If that is not meant, put its folder back under the GitRepo's paths. To leave it running without Fleet, ${KEEP_FIRST}.`,
      };
}

function wordsOf(draft: FleetDraft, place: Place, effect: Effect) {
  const bundle = `the bundle ${place.bundle.metadata.name}`;
  const remedy = "Change the pull request, or have its plan approved before the merge.";
  if (effect === "removed") return removal(draft, place);
  if (effect === "installed") return { text: `The pull request adds ${bundle}`, remedy };
  if (effect === "upgraded") return { text: `The pull request changes ${bundle}`, remedy };
  if (effect === "doubted")
    return { text: `The merge may make Fleet uninstall ${bundle}`, remedy: `To be safe, ${KEEP_FIRST}.` };
  const how = effect === "do-not-deploy" ? `sets doNotDeploy in ${bundle} for` : `stops ${bundle} from targeting`;
  return {
    text: `The pull request ${how} this cluster, so Fleet uninstalls it`,
    summary: `The pull request ${how} these clusters, so Fleet uninstalls it`,
    remedy: RETARGET,
  };
}

export const explainMerge: Explain = (draft, place, effect) =>
  cause("review", [idOf(place.bundle), effect], wordsOf(draft, place, effect));
