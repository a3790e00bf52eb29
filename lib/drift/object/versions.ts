import { childOf, valueAt } from "@/lib/kube/pointer";
import type { Located } from "../types";
import type { Context } from "./compared-field";
import { isComposite, itemsOf } from "./values";

const CPU_FIELDS = ["/spec/targetCPUUtilizationPercentage", "/spec/metrics"];
const DEFAULT_CPU_TARGET = 80;

/** An autoscaler's target in either version, when a share of CPU is its only metric. */
function cpuTargetOf(autoscaler: unknown) {
  const [percentage, metrics] = CPU_FIELDS.map((path) => valueAt(autoscaler, path));
  const [metric, ...others] = itemsOf(metrics);
  if (!metric) return percentage ?? DEFAULT_CPU_TARGET;
  const isCpu = !others.length && valueAt(metric, "/resource/name") === "cpu";
  return isCpu ? valueAt(metric, "/resource/target/averageUtilization") : undefined;
}

function cpuTargetFinding({ desired, live }: Context): Pick<Located, "verdict" | "reason"> | undefined {
  const [wanted, actual] = [cpuTargetOf(desired), cpuTargetOf(live)];
  if (wanted === undefined || actual === undefined) return undefined;
  return wanted === actual
    ? { verdict: "equivalent", reason: "It is the same CPU target, as the other API version writes it." }
    : { verdict: "drift", reason: "The live CPU target is not the declared one." };
}

/** Between API versions a field can move or change its shape, so only a changed value is sure to be drift. */
export function acrossVersions(differences: Located[], context: Context): Located[] {
  const { desired, live, kind } = context;
  if (childOf(desired, "apiVersion") === childOf(live, "apiVersion")) return differences;
  return differences.map((difference) => {
    const { path, verdict, desiredPath, livePath } = difference;
    if (path === "/apiVersion") {
      return {
        path,
        desiredPath,
        livePath,
        verdict: "equivalent",
        reason: "The object was read at another API version.",
      };
    }
    const cpuTarget = kind === "HorizontalPodAutoscaler" && CPU_FIELDS.includes(path) && cpuTargetFinding(context);
    if (cpuTarget) return { ...difference, ...cpuTarget };
    const sides = [valueAt(desired, desiredPath), livePath && valueAt(live, livePath)];
    const isComparable = !sides.includes(undefined) && isComposite(sides[0]) === isComposite(sides[1]);
    if (verdict !== "drift" || isComparable || path.startsWith("/metadata/")) return difference;
    const reason = "The two sides are at different API versions, which may keep this in different places.";
    return { ...difference, verdict: "unknown", reason };
  });
}
