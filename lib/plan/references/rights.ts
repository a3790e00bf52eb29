import { groupBy, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { selects } from "@/lib/fleet/selector";
import type { LabelSelector } from "@/lib/fleet/types";
import { type Address, type KubeObject, resource } from "@/lib/kube/object";
import type { ClusterIndex } from "../cluster-index";

/** What RBAC lets a ServiceAccount do. */

export interface Binding extends KubeObject {
  subjects?: { kind: string; name: string; namespace?: string }[];
  roleRef?: { kind: string; name: string };
}

export interface Role extends KubeObject {
  rules?: Partial<Record<"verbs" | "apiGroups" | "resources" | "resourceNames" | "nonResourceURLs", string[]>>[];
  aggregationRule?: { clusterRoleSelectors?: LabelSelector[] };
}

export const RBAC = "rbac.authorization.k8s.io/v1";
const CLUSTER_ROLES = resource<Role>(RBAC, "ClusterRole", "clusterroles");
const ROLES = resource<Role>(RBAC, "Role", "roles");
const BINDINGS = [
  resource<Binding>(RBAC, "ClusterRoleBinding", "clusterrolebindings"),
  resource<Binding>(RBAC, "RoleBinding", "rolebindings"),
];

const COMMON_VERBS = ["get", "list", "watch", "create", "update", "patch", "delete"];
/** Stands for the group of all that a role gives whose rules were not read. */
const UNREAD_ROLE = "(role)";

export interface Right {
  verb: string;
  group: string;
  /** Or a URL. */
  resource: string;
  /** Absent for every object of the resource. */
  name?: string;
  /** Absent for the whole cluster. */
  namespace?: string;
  binding: Binding;
  role?: KubeObject;
}

/** The objects of a cluster at one time. */
export interface RbacState {
  index: ClusterIndex;
  has(object: KubeObject): boolean;
}

function rulesOf({ index, has }: RbacState, role: Role) {
  const selectors = role.aggregationRule?.clusterRoleSelectors ?? [];
  if (!selectors.length) return role.rules ?? [];
  const parts = index
    .all(CLUSTER_ROLES)
    .filter((part) => has(part) && selectors.some((selector) => selects(selector, part.metadata.labels)));
  return parts.flatMap(({ rules }) => rules ?? []);
}

function rightsGivenBy(state: RbacState, binding: Binding): Right[] {
  const { index, has } = state;
  const { namespace } = binding.metadata;
  const { kind, name = "" } = binding.roleRef ?? {};
  const role = kind === ROLES.kind ? index.find(ROLES, { namespace, name }) : index.find(CLUSTER_ROLES, { name });
  const given = { namespace, binding, role };
  if (!role && name === "cluster-admin") return [{ ...given, verb: "*", group: "*", resource: "*" }];
  if (!role)
    return index.isComplete(CLUSTER_ROLES) ? [] : [{ ...given, verb: "*", group: UNREAD_ROLE, resource: name }];
  return (has(role) ? rulesOf(state, role) : []).flatMap((rule) => {
    const targets = [
      ...(rule.apiGroups ?? []).flatMap((group) => (rule.resources ?? []).map((resource) => ({ group, resource }))),
      ...(rule.nonResourceURLs ?? []).map((resource) => ({ group: "", resource })),
    ];
    const names = rule.resourceNames?.length ? rule.resourceNames : [undefined];
    return targets.flatMap((target) =>
      (rule.verbs ?? []).flatMap((verb) => names.map((name) => ({ ...given, ...target, verb, name }))),
    );
  });
}

export const accountsBoundBy = ({ subjects, metadata }: Binding): Address[] =>
  (subjects ?? [])
    .filter(({ kind }) => kind === "ServiceAccount")
    .map(({ name, namespace }) => ({ name, namespace: namespace || metadata.namespace }));

export const bindingsIn = ({ index, has }: RbacState) => BINDINGS.flatMap((type) => index.all(type)).filter(has);

const userOf = ({ namespace, name }: Address) => `system:serviceaccount:${namespace}:${name}`;

const bindingsBySubject = oncePer((index: ClusterIndex) =>
  groupBy(
    bindingsIn({ index, has: () => true }).flatMap((binding) => {
      const others = (binding.subjects ?? []).filter(({ kind }) => kind !== "ServiceAccount").map(({ name }) => name);
      return [...accountsBoundBy(binding).map(userOf), ...others].map((subject) => ({ subject, binding }));
    }),
    ({ subject }) => subject,
  ),
);

/** Leaves out what every account has. */
export const rightsOf = (state: RbacState, account: Address) =>
  [userOf(account), `system:serviceaccounts:${account.namespace}`]
    .flatMap((subject) => bindingsBySubject(state.index).get(subject) ?? [])
    .filter(({ binding }) => state.has(binding))
    .flatMap(({ binding }) => rightsGivenBy(state, binding));

function covers(held: Right, wanted: Right) {
  const matches = (part: "verb" | "group" | "resource") => held[part] === "*" || held[part] === wanted[part];
  const includes = (part: "name" | "namespace") => held[part] === undefined || held[part] === wanted[part];
  return matches("verb") && matches("group") && matches("resource") && includes("name") && includes("namespace");
}

/** Those of `wanted` that `held` does not give. Spelling out the common verbs in place of `*` takes nothing away. */
export const rightsLacking = (wanted: Right[], held: Right[]) =>
  wanted
    .flatMap((right) => (right.verb === "*" ? COMMON_VERBS.map((verb) => ({ ...right, verb })) : right))
    .filter((right) => !held.some((other) => covers(other, right)));

/** "get, list secrets" */
export function rightsTexts(rights: Right[]): string[] {
  const targetOf = ({ group, resource }: Right) => (group ? `${resource}.${group}` : resource);
  return unique(rights.map(targetOf)).map((target) => {
    const own = rights.filter((right) => targetOf(right) === target);
    if (own[0]?.group === UNREAD_ROLE) return `what the role ${own[0].resource} gives`;
    return `${unique(own.map(({ verb }) => verb)).join("/")} on ${target}`;
  });
}
