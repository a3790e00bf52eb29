import { isDeepStrictEqual } from "node:util";
import { present, someOf, unique } from "@/lib/base/collections";
import { selects } from "@/lib/fleet/selector";
import type { LabelSelector } from "@/lib/fleet/types";
import { isA, type KubeObject, resource } from "@/lib/kube/object";
import { SERVICES } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";
import { described } from "../object-outcomes";
import { ownersOf, podLabelsOf, selectsPodsOf, workloadsIn } from "../references/backends";
import { declaredPorts } from "../references/ports";
import { isWorkloadKind } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { workloadsAmong } from "./successors";

/** Does a NetworkPolicy shut out what it let through? */

interface TrafficRule {
  ports?: { port?: number | string; endPort?: number; protocol?: string }[];
  from?: object[];
  to?: object[];
}

interface Policy extends KubeObject {
  spec?: { podSelector?: LabelSelector; policyTypes?: string[]; ingress?: TrafficRule[]; egress?: TrafficRule[] };
}

const POLICIES = resource<Policy>("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies");
const OPEN: TrafficRule = {};

type Direction = "ingress" | "egress";
type PodPort = { name?: string; containerPort?: number; protocol?: string };

function limits({ spec }: Policy, direction: Direction) {
  if (spec?.policyTypes?.length) return spec.policyTypes.some((type) => type.toLowerCase() === direction);
  return direction === "ingress" || Boolean(spec?.egress?.length);
}

const policiesOn = (policies: Policy[], workload: KubeObject, direction: Direction) =>
  policies.filter(
    (policy) =>
      policy.metadata.namespace === workload.metadata.namespace &&
      limits(policy, direction) &&
      selects(policy.spec?.podSelector ?? {}, podLabelsOf(workload)),
  );

const rulesIn = (policies: Policy[], direction: Direction) =>
  policies.length ? policies.flatMap(({ spec }) => spec?.[direction] ?? []) : [OPEN];

const admits = ({ ports }: TrafficRule, { name, containerPort = 0, protocol = "TCP" }: PodPort) =>
  !ports?.length ||
  ports.some(
    ({ port, endPort, ...rule }) =>
      (rule.protocol ?? "TCP") === protocol &&
      (!port || port === name || (Number(port) <= containerPort && containerPort <= (endPort ?? Number(port)))),
  );

const peersOf = ({ from, to }: TrafficRule) => from ?? to ?? [];

const keepsPeers = (old: TrafficRule, rules: TrafficRule[]) =>
  rules.some((rule) => !peersOf(rule).length) ||
  (peersOf(old).length > 0 &&
    peersOf(old).every((peer) => rules.flatMap(peersOf).some((kept) => isDeepStrictEqual(kept, peer))));

/** The ports of its pods that a Service sends requests to. */
function servedPorts(index: ClusterIndex, workload: KubeObject): PodPort[] {
  const declared = declaredPorts([workload]);
  return index
    .all(SERVICES)
    .filter((service) => service.metadata.namespace === workload.metadata.namespace && selectsPodsOf(service, workload))
    .flatMap(({ spec }) => spec?.ports ?? [])
    .flatMap(({ port, targetPort, protocol }) => {
      const target = targetPort || port;
      const found = declared.find(({ name, containerPort }) => name === target || containerPort === target);
      return found ? { ...found, protocol } : typeof target === "number" ? { containerPort: target, protocol } : [];
    });
}

function lossesOf({ now, outcomes }: CheckContext, before: KubeObject, after: KubeObject) {
  const staying = outcomes.index.all(POLICIES).filter((policy) => !outcomes.goes(policy));
  const around = (direction: Direction) => {
    const policies = policiesOn(staying, after, direction);
    const old = rulesIn(policiesOn(now.all(POLICIES), before, direction), direction);
    return { policies, old, current: rulesIn(policies, direction) };
  };
  const [inward, outward] = [around("ingress"), around("egress")];
  const served = servedPorts(now, before);
  const ofPorts = servedPorts(outcomes.index, after).map((port) => {
    const was = served.find((it) => it.containerPort === port.containerPort || (it.name && it.name === port.name));
    const old = inward.old.filter((rule) => was && admits(rule, was));
    const current = inward.current.filter((rule) => admits(rule, port));
    if (old.every((rule) => keepsPeers(rule, current))) return undefined;
    const what = `${current.length ? "some clients" : "all clients"} of port ${port.containerPort}`;
    return { ...inward, direction: "ingress", isSure: !current.length, what };
  });
  const keepsOutward = (old: TrafficRule) =>
    old.ports?.length
      ? old.ports.every(({ port, protocol }) => {
          const target = typeof port === "number" ? { containerPort: port, protocol } : { name: port, protocol };
          return keepsPeers(
            old,
            outward.current.filter((rule) => admits(rule, target)),
          );
        })
      : keepsPeers(
          old,
          outward.current.filter(({ ports }) => !ports?.length),
        );
  const isCut = !outward.old.every(keepsOutward);
  const what = `${outward.current.length ? "some" : "all"} outgoing connections`;
  return present([...ofPorts, isCut && { ...outward, direction: "egress", isSure: false, what }]);
}

export const checkNetworkPolicies: UpgradeCheck = (context) => {
  const { now, outcomes, pairs, pairOf, continued } = context;
  const changed = pairs
    .filter(({ before, after }) => !isDeepStrictEqual((before as Policy)?.spec, (after as Policy)?.spec))
    .flatMap(({ before, after }) => [after ?? before].filter((it) => it && isA(it, POLICIES)) as Policy[]);
  // One that selects every pod of its namespace, or none of the release, is about other people's pods.
  const own = workloadsAmong(continued);
  const isForOthers = (policy: Policy) =>
    selects(policy.spec?.podSelector ?? {}, {}) ||
    !pairs.some(({ before, after }) => selects(policy.spec?.podSelector, podLabelsOf((after ?? before) as KubeObject)));
  const unseen = changed.length && !context.seesCluster() ? changed.filter(isForOthers) : [];
  const others = unique(changed.map(({ metadata }) => metadata.namespace))
    .flatMap((namespace) => ownersOf(workloadsIn(now, namespace)))
    .filter((owner) => isWorkloadKind(owner) && !pairOf(owner) && !outcomes.goes(owner))
    .map((owner) => ({ before: owner, after: owner }));
  const findings = [...own, ...others].flatMap(({ before, after }) =>
    lossesOf(context, before, after).map(
      ({ policies, direction, isSure, what }): UpgradeFinding => ({
        code: "traffic-blocked",
        risk: isSure ? "outage" : "unknown",
        object: policies.find((policy) => pairOf(policy)) ?? policies[0],
        field: `spec.${direction}`,
        hurts: [after],
        text: `After the upgrade, ${someOf(policies.map(described))} shuts out ${what} of ${described(after)}.`,
        fix: "Add a rule for that traffic to the policy. If the cluster's network plugin enforces no policies, nothing is shut out.",
      }),
    ),
  );
  const doubts = unseen.map(
    (policy): UpgradeFinding => ({
      code: "traffic-blocked",
      risk: "unknown",
      object: policy,
      field: "spec.podSelector",
      text: `${described(policy)} changes the traffic of pods outside the release, which could not be looked for.`,
      fix: "See which pods it selects, and that it admits their clients.",
    }),
  );
  const all = [...new Map([...findings, ...doubts].map((it) => [it.text, it])).values()];
  return all.length || !changed.length ? all : [{ checked: "Network policies still admit the traffic that they did." }];
};
