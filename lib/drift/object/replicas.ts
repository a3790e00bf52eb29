import { groupOf } from "@/lib/kube/object";
import { childOf, valueAt } from "@/lib/kube/pointer";
import { type ComparedField, type Context, type FieldFinding, lastWriterAt } from "./compared-field";
import { KUBERNETES_CONTROLLERS } from "./managers";
import { scalerOf } from "./scalers";
import { textOf } from "./values";

function targets(autoscaler: unknown, { live, kind }: Context) {
  const target = valueAt(autoscaler, "/spec/scaleTargetRef");
  const [aimedAt, actual] = [target, live].map((it) => childOf(it, "apiVersion"));
  return (
    childOf(target, "kind") === kind &&
    childOf(target, "name") === valueAt(live, "/metadata/name") &&
    valueAt(autoscaler, "/metadata/namespace") === valueAt(live, "/metadata/namespace") &&
    (!aimedAt || [groupOf(textOf(actual)), "extensions"].includes(groupOf(textOf(aimedAt))))
  );
}

const allows = (autoscaler: unknown, replicas: number) =>
  replicas >= Number(valueAt(autoscaler, "/spec/minReplicas") ?? 1) &&
  replicas <= Number(valueAt(autoscaler, "/spec/maxReplicas"));

/** For a count of replicas that is not the declared one. Undefined when no autoscaler has a say in it. */
export function autoscaled(compared: ComparedField): FieldFinding | undefined {
  const { context, live } = compared;
  if (typeof live !== "number") return undefined;
  const by = lastWriterAt(compared);
  const own = context.autoscalers?.filter((autoscaler) => targets(autoscaler, context)) ?? [];
  const scaler = scalerOf(context.live, by, own);
  if (scaler) return { verdict: "controller", reason: `The number of replicas is set by ${scaler}.`, by };
  if (!context.autoscalers && by?.subresource === "scale" && KUBERNETES_CONTROLLERS.test(by.author.manager))
    return { verdict: "controller", reason: "An autoscaler set the number of replicas.", by };
  if (!own.length) return undefined;
  if (own.some((autoscaler) => allows(autoscaler, live))) {
    return { verdict: "controller", reason: "The number of replicas is within its autoscaler's range.", by };
  }
  // Until the autoscaler first acts, a count that the manifest omits is the default.
  if (compared.desired === undefined && live === compared.schema?.default && by?.subresource !== "scale")
    return undefined;
  return { verdict: "drift", reason: "The number of replicas is outside its autoscaler's range.", by };
}
