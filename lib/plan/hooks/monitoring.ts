import { counted } from "@/lib/base/collections";
import { CRDS } from "@/lib/kube/resources";
import { commandsOf } from "../workloads";
import { packedCrds } from "./packed-crds";
import type { Recipe } from "./recipe";

const GROUP = "monitoring.coreos.com";

/**
 * Rancher's monitoring CRD chart keeps its CRDs in a ConfigMap, and its delete hook runs `kubectl delete` on them.
 * They are in no manifest, so no resource policy protects them.
 */
export const monitoringCrds: Recipe = (context) => {
  const { outcomes, hook, chartName } = context;
  const isMonitoringChart = chartName.endsWith("monitoring-crd");
  const deletes = commandsOf(hook).some((command) => /\bdelete\b/.test(command));
  if (!deletes) return undefined;
  const packed = packedCrds(context);
  if (!isMonitoringChart && !packed.some(({ metadata }) => metadata.name.endsWith(`.${GROUP}`))) return undefined;

  const live = outcomes.search(CRDS);
  const crds = packed.length
    ? packed.flatMap((crd) => outcomes.index.find(CRDS, crd.metadata) ?? (outcomes.index.isComplete(CRDS) ? [] : [crd]))
    : live.filter(({ spec }) => spec?.group === GROUP);
  for (const crd of crds) outcomes.remove(crd, "The monitoring CRD chart's delete hook deletes it");
  return {
    effect: `The monitoring CRD chart's clean-up. It deletes ${counted(crds.length, "CRD")}, and with them all their objects.`,
  };
};
