import { counted, groupBy, present, someOf, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { addressText, isA, type KubeObject } from "@/lib/kube/object";
import { kindKey, objectKey, refKey } from "@/lib/kube/object-keys";
import { SERVICES } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";
import { described } from "../object-outcomes";
import { referencesOf } from "../references";
import { backendsOf, hasSelector, ownersOf } from "../references/backends";
import { isRouteKind } from "../references/of-traffic";
import { hasPort, isListenedOn, targetOf } from "../references/ports";
import type { Reference } from "../references/reference";
import { activeWorkloads, isWorkloadKind } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { entriesAround } from "./entries";
import { isMadeLater, possibleMaker } from "./made-later";

/** Does every reference that resolved still resolve, and does every new one? */

interface Use {
  user: KubeObject;
  reference: Reference;
}

/** `problem` completes "…, which". */
type Fault = { problem: string; isSure: boolean; part?: "key" | "port" } | undefined;

const targetKey = ({ type, namespace, name }: Reference) => refKey({ ...type, namespace, name });
const targetText = (reference: Reference) => `${reference.type.kind} ${addressText(reference)}`;
const identity = (reference: Reference) => [targetKey(reference), reference.key, reference.port].join(" ");

/** Every need on the cluster. A pod's are its workload's. Worked out once, since each finding asks who it hurts. */
const usesIn = oncePer((index: ClusterIndex): Use[] => {
  const others = index.objects.filter((object) => !isWorkloadKind(object)).map((it) => ({ workload: it, owner: it }));
  return [...activeWorkloads(index), ...others].flatMap(({ workload, owner }) =>
    referencesOf(workload).map((reference) => ({ user: owner, reference })),
  );
});

export const usersOf = ({ outcomes }: CheckContext, target: KubeObject) =>
  usesIn(outcomes.index).filter(
    ({ user, reference }) => targetKey(reference) === objectKey(target) && !outcomes.goes(user),
  );

function faultWithin(
  context: CheckContext,
  { key, port }: Reference,
  target: KubeObject,
  side: "before" | "after",
): Fault {
  if (isA(target, SERVICES))
    return hasPort(target, port) ? undefined : { problem: `has no port ${port}`, isSure: true, part: "port" };
  if (key === undefined) return undefined;
  const entries = entriesAround(context, target)[side];
  if (!entries) return { problem: `could not be checked for the key ${key}`, isSure: false, part: "key" };
  return Object.hasOwn(entries, key) ? undefined : { problem: `has no key ${key}`, isSure: true, part: "key" };
}

function faultOfAbsent(context: CheckContext, reference: Reference): Fault {
  const { now, pairOf } = context;
  if (pairOf({ ...reference.type, metadata: reference })?.doubt)
    return { problem: "the new version may or may not have", isSure: false };
  if (!context.seesCluster() || !now.isComplete(reference.type))
    return { problem: "is outside the release and could not be looked for", isSure: false };
  const maker = possibleMaker(context, reference);
  return { problem: maker ? `exists only if ${described(maker)} makes it` : "does not exist", isSure: !maker };
}

function faultAfter(context: CheckContext, reference: Reference): Fault {
  const { outcomes } = context;
  const target = outcomes.index.find(reference.type, reference);
  if (target && !outcomes.goes(target)) return faultWithin(context, reference, target, "after");
  if (isMadeLater(context, reference)) return undefined;
  return target ? { problem: "this upgrade deletes", isSure: true } : faultOfAbsent(context, reference);
}

function resolvesNow(context: CheckContext, reference: Reference) {
  const target = context.now.find(reference.type, reference);
  return target && !faultWithin(context, reference, target, "before");
}

/** A route or webhook that is pointed at a Service with no pods resolves, and serves nothing. */
function faultOfNewBackend(context: CheckContext, reference: Reference): Fault {
  const { outcomes } = context;
  const service = reference.type === SERVICES ? outcomes.index.find(SERVICES, reference) : undefined;
  if (!service || !hasSelector(service)) return undefined;
  const backends = backendsOf(outcomes.index, service).filter(({ workload }) => !outcomes.goes(workload));
  const port = service.spec?.ports?.find(({ port, name }) => [port, name].includes(reference.port));
  if (backends.length) {
    const target = port && targetOf(port);
    if (!target || isListenedOn(target, ownersOf(backends))) return undefined;
    return {
      problem: `sends it to the port ${target}, and no container declares that`,
      isSure: typeof target === "string",
    };
  }
  const isSure = context.seesCluster();
  return { problem: isSure ? "selects no pod" : "selects no pod of the release", isSure };
}

function faultOf(context: CheckContext, { user, reference }: Use, earlier: Reference[] | undefined): Fault {
  if (earlier?.some((old) => identity(old) === identity(reference))) {
    // What was broken already is no harm of this change.
    return resolvesNow(context, reference) ? faultAfter(context, reference) : undefined;
  }
  // Of the pull secrets that a pod names, it needs those that it had.
  const replacesNeeded = (old: Reference) =>
    old.isOptional &&
    !referencesOf(user).some((kept) => identity(kept) === identity(old)) &&
    (resolvesNow(context, old) || !context.seesCluster());
  if (reference.isOptional && !earlier?.some(replacesNeeded)) return undefined;
  const fault =
    faultAfter(context, reference) ?? (earlier || reference.effect ? faultOfNewBackend(context, reference) : undefined);
  // Nothing that runs depends on an added object, so only what is sure counts against it.
  return earlier || fault?.isSure ? fault : undefined;
}

function findingOf(context: CheckContext, faults: (Use & { fault: NonNullable<Fault> })[]): UpgradeFinding {
  const [{ user, reference, fault }] = faults as [(typeof faults)[number]];
  const users = unique(faults.map((it) => it.user));
  const changed = context.pairOf(user) ? undefined : context.outcomes.index.find(reference.type, reference);
  const ownField = fault.part && { key: `data.${reference.key}`, port: "spec.ports" }[fault.part];
  return {
    code: "broken-reference",
    risk: fault.isSure ? "outage" : "unknown",
    object: changed ?? user,
    field: changed ? ownField : reference.field,
    hurts: users,
    text: `${someOf(users.map(described))} ${users.length > 1 ? "need" : "needs"} ${targetText(reference)}, which ${fault.problem}.`,
    fix: `See that ${targetText(reference)} ${fault.part ? `has that ${fault.part}` : "exists"} after the upgrade, or point ${reference.field} of ${described(user)} at one that does.`,
  };
}

export const checkReferences: UpgradeCheck = (context) => {
  const { outcomes, pairOf, continued } = context;
  const predecessors = new Map(continued.map(({ before, after }) => [objectKey(after), before]));
  const earlierOf = (user: KubeObject) => {
    const before = pairOf(user)?.after ? predecessors.get(objectKey(user)) : user;
    // A new route may be taking the requests of one that goes.
    const replaced = isRouteKind(kindKey(user)) ? [...outcomes.gone].find(({ kind }) => kind === user.kind) : undefined;
    const old = before ?? replaced;
    return old && referencesOf(old);
  };
  const isConcerned = ({ user, reference }: Use) => {
    const target = { ...reference.type, metadata: reference };
    return !outcomes.goes(user) && (pairOf(user) ?? pairOf(target) ?? outcomes.goes(target));
  };
  const uses = usesIn(outcomes.index).filter(isConcerned);
  const faults = present(
    uses.map((use) => {
      const fault = faultOf(context, use, pairOf(use.user)?.after ? earlierOf(use.user) : [use.reference]);
      return fault && { ...use, fault };
    }),
  );
  const alike = groupBy(faults, ({ reference, fault }) => `${targetKey(reference)} ${fault.problem}`);
  const count = unique(uses.map(({ user, reference }) => objectKey(user) + identity(reference))).length;
  if (faults.length || !count) return [...alike.values()].map((group) => findingOf(context, group));
  return [
    {
      checked: `${counted(count, "reference")} to Secrets, ConfigMaps, accounts, claims, Services and classes: the upgrade breaks none.`,
    },
  ];
};
