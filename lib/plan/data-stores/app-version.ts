import type { ReleaseRecord } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";
import { templateOf } from "../workloads";
import { storeNamed, versionIn } from "./images";
import type { Store } from "./store";

export type ChartMetadata = ReleaseRecord["chart"]["metadata"];

/**
 * The store's version by the word of the chart that a workload comes from. The chart of an app that ships its own
 * database puts the app's version on it, so only a chart or subchart that is named for the store is believed.
 */
export function appVersionOf(store: Store, workload: KubeObject, top: ChartMetadata | undefined) {
  const labels = { ...templateOf(workload)?.metadata?.labels, ...workload.metadata.labels };
  const labelled = labels["app.kubernetes.io/version"]?.toString();
  const ofTop = top?.appVersion?.toString();
  const chartName = (labels["helm.sh/chart"] ?? labels.chart)?.toString().replace(/-v?\d+\.\d+\.\d+.*/, "");
  const isStore = (name: string | null | undefined) => storeNamed(name ?? "") === store;
  if (isStore(top?.name) && (!chartName || chartName === top?.name))
    return versionIn(store, labelled) ?? versionIn(store, ofTop);
  const isStores = chartName ? isStore(chartName) : isStore(labels["app.kubernetes.io/name"]) && labelled !== ofTop;
  return isStores ? versionIn(store, labelled) : undefined;
}
