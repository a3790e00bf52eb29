import { unique } from "@/lib/base/collections";
import { type Binding, RBAC, type Role } from "../references/rights";
import { podSpecOf } from "../workloads";
import type { HookContext } from "./recipe";

const DELETING_VERBS = ["delete", "deletecollection", "*"];

/** The resources that roles bound to the hook's own service account let it delete. `*` is everything. */
export function deletableByHook({ outcomes, hook, stored }: HookContext): string[] {
  const account = podSpecOf(hook).serviceAccountName ?? "default";
  const ofKind = (kind: string) => [
    ...stored.filter((object) => object.kind === kind),
    ...outcomes.index.all({ apiVersion: RBAC, kind }),
  ];
  const bindings = ([...ofKind("ClusterRoleBinding"), ...ofKind("RoleBinding")] as Binding[]).filter((binding) =>
    binding.subjects?.some(
      ({ kind, name, namespace }) =>
        kind === "ServiceAccount" &&
        name === account &&
        (namespace ?? binding.metadata.namespace) === hook.metadata.namespace,
    ),
  );
  const resources = bindings.flatMap(({ roleRef, metadata }) => {
    if (roleRef?.name === "cluster-admin") return ["*"];
    const role: Role | undefined = ofKind(roleRef?.kind ?? "").find(
      (candidate) =>
        candidate.metadata.name === roleRef?.name &&
        (candidate.kind === "ClusterRole" || candidate.metadata.namespace === metadata.namespace),
    );
    return (role?.rules ?? []).flatMap((rule) =>
      rule.verbs?.some((verb) => DELETING_VERBS.includes(verb)) ? (rule.resources ?? []) : [],
    );
  });
  return unique(resources).sort();
}
