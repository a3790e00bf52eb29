import { HASH_LABEL, type ModifiedResource } from "@/lib/fleet/types";
import { hasResourcePolicy } from "@/lib/helm/manifest";
import { isTerminating, type KubeObject } from "@/lib/kube/object";
import { valueAt } from "@/lib/kube/pointer";
import { isManualTool, isUsualApplier } from "../object/managers";
import type { ObjectVerdict } from "./finding";

const LABEL_FIELD = `/f:metadata/f:labels/f:${HASH_LABEL.replace("/", "~1")}`;

const labellersOf = ({ metadata }: KubeObject) =>
  (metadata.managedFields ?? [])
    .filter(({ fieldsV1 }) => valueAt(fieldsV1, LABEL_FIELD))
    .map(({ manager = "" }) => manager);

/** Why an object that has a bundle's label and is not in its manifest is no leftover, if it is none. */
function excuseFor(live: KubeObject, wasDeclared: boolean): string | undefined {
  const { ownerReferences: [parent] = [], annotations, labels } = live.metadata;
  const labellers = labellersOf(live);
  if (parent)
    return `It was created by an operator, for ${parent.kind} ${parent.name}, and inherited Fleet's label. It is not about to be deleted.`;
  if (hasResourcePolicy(live) && (wasDeclared || !labellers.length || labellers.some(isUsualApplier)))
    return "It left the chart, and Helm kept it, as its helm.sh/resource-policy asks. Fleet forgets it after the next revision.";
  if (annotations?.["helm.sh/hook"]) return "A hook made it, and Helm leaves such objects behind.";
  if (labels?.["objectset.rio.cattle.io/prune"] === "false")
    return "Its label objectset.rio.cattle.io/prune=false asks Fleet to leave it.";
  if (isTerminating(live) && wasDeclared) return "It left the chart, and is being deleted.";
  if (live.kind === "Endpoints" && !wasDeclared) return "Kubernetes made it, with the labels of its Service.";
  if (wasDeclared || !labellers.length || labellers.some((manager) => isUsualApplier(manager) || isManualTool(manager)))
    return undefined;
  return "It was created by an operator, and inherited Fleet's label. It is not about to be deleted.";
}

/** `wasDeclared` says whether an earlier revision had it. */
export function judgeUndeclared(
  live: KubeObject,
  wasDeclared: boolean,
  report: ModifiedResource | undefined,
): ObjectVerdict[] {
  const excuse = excuseFor(live, wasDeclared);
  if (excuse) return report ? [{ state: "false-alarm", reason: excuse }] : [];
  if (!wasDeclared && !labellersOf(live).length && !live.metadata.annotations?.["meta.helm.sh/release-name"]) {
    const reason =
      "It carries this bundle's label and is not in the release. Without managedFields, an operator's object cannot be told from a leftover.";
    return [{ state: "unknown", reason }];
  }
  const reason = wasDeclared
    ? "It left the chart in an upgrade, and is still on the cluster."
    : "It carries this bundle's label, and the release does not declare it.";
  return [{ state: "extra", reason }];
}
