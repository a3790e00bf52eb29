import { groupOf } from "@/lib/kube/object";
import { childOf, valueAt } from "@/lib/kube/pointer";
import type { Author } from "../types";
import { itemsOf, textOf } from "./values";

/**
 * - `applier`: wrote the manifest to the cluster.
 * - `controller`: a known controller or injector, or whatever keeps this object's status.
 * - `operator`: reconciles this custom resource.
 * - `hand`: a tool that a person, or a person's script, drives.
 */
export type ManagerRole = "applier" | "controller" | "operator" | "hand" | "unknown";

/** One entry of `managedFields`. */
export interface Manager {
  author: Author;
  role: ManagerRole;
  /** An Apply entry owns what it sent. An Update entry owns the defaults that the server added, too. */
  applies: boolean;
  subresource: unknown;
  fields: unknown;
}

const USUAL_APPLIERS = ["fleetagent", "helm", "Helm"];

export const isUsualApplier = (manager: string) => USUAL_APPLIERS.includes(manager);

/** Rancher writes a person's edits as `rancher` or `agent`, so its controllers are known by what they write. */
const HAND_TOOLS =
  /^(kubectl|k9s|oc$|curl|Wget|HTTPie|Mozilla|python|OpenAPI-Generator|node-fetch|Postman|headlamp|dashboard$|lens|rancher$|agent$|Terraform|HashiCorp|ansible)/i;

export const isManualTool = (manager: string) => HAND_TOOLS.test(manager);

/** K3s runs Kubernetes' controllers inside its own program. */
export const KUBERNETES_CONTROLLERS = /^(kube-controller-manager|k3s)$/;

const OTHER_CONTROLLERS =
  /^(kube-(apiserver|scheduler)|kubelet|clusterrole-aggregation-controller|.*cloud-controller-manager|.*cainjector|cert-manager.*|csi-(provisioner|resizer|attacher)|keda.*|metallb.*|kube-vip|pilot-discovery|admissionsenforcer|rollouts-controller|Reloader|service-ca-operator|openshift.*)$/;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

/** An operator shows itself by keeping the status or a finalizer, or by carrying the name of the API group. */
function operatorsAmong(entries: unknown[], apiVersion: string) {
  const [product = ""] = groupOf(apiVersion).split(".").slice(-2);
  const isOperator = (entry: unknown) =>
    valueAt(entry, "/fieldsV1/f:status") ||
    valueAt(entry, "/fieldsV1/f:metadata/f:finalizers") ||
    (product.length > 3 && textOf(childOf(entry, "manager")).startsWith(product));
  return new Set(entries.filter(isOperator).map((entry) => childOf(entry, "manager")));
}

export function managersOf(live: unknown, { applier, isCustom }: { applier?: string; isCustom: boolean }): Manager[] {
  const entries = itemsOf(valueAt(live, "/metadata/managedFields"));
  const names = entries.map((entry) => childOf(entry, "manager"));
  const applierName = applier || USUAL_APPLIERS.find((name) => names.includes(name));
  const operators = operatorsAmong(isCustom ? entries : [], textOf(childOf(live, "apiVersion")));
  const keepsStatus = new Set(
    entries.filter((entry) => childOf(entry, "subresource") === "status").map((entry) => childOf(entry, "manager")),
  );
  const roleOf = (name: string): ManagerRole => {
    if (name === applierName) return "applier";
    if (HAND_TOOLS.test(name)) return "hand";
    if (operators.has(name)) return "operator";
    const isController = keepsStatus.has(name) || KUBERNETES_CONTROLLERS.test(name) || OTHER_CONTROLLERS.test(name);
    return isController ? "controller" : "unknown";
  };
  return entries.flatMap((entry) => {
    const [name, at, fields] = ["manager", "time", "fieldsV1"].map((key) => childOf(entry, key));
    if (!fields) return [];
    const manager = isText(name) ? name : "unknown";
    return {
      author: isText(at) ? { manager, at } : { manager },
      role: roleOf(manager),
      applies: childOf(entry, "operation") === "Apply",
      subresource: childOf(entry, "subresource"),
      fields,
    };
  });
}
