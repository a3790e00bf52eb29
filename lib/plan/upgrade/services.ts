import { counted, present, someOf, unique } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { SERVICES, type Service, type ServicePort } from "@/lib/kube/resources";
import { described } from "../object-outcomes";
import { backendsOf, hasSelector, ownersOf } from "../references/backends";
import { declaredPorts, hasPort, isDeclared, isForMetrics, isListenedOn, targetOf } from "../references/ports";
import { activeWorkloads, textsGivenTo } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { usersOf } from "./references";

/** Does every Service still reach pods, and can its clients still reach it? */

interface Change {
  context: CheckContext;
  before: Service;
  after: Service;
  /** The workloads behind it. */
  behind: { before: KubeObject[]; after: KubeObject[] };
}

type Rule = (change: Change) => (UpgradeFinding | undefined | false)[];

const FROM_OUTSIDE = ["LoadBalancer", "NodePort"];
const samePort = (a: ServicePort, b: ServicePort) =>
  a.port === b.port && (a.protocol ?? "TCP") === (b.protocol ?? "TCP");
const selectorOf = ({ spec }: Service) =>
  Object.entries(spec?.selector ?? {})
    .map((entry) => entry.join("="))
    .sort()
    .join(",");

function finding(
  { context, after }: Change,
  more: Pick<UpgradeFinding, "risk" | "text" | "field" | "fix" | "hurts">,
): UpgradeFinding {
  const hurts = more.hurts ?? unique([after, ...usersOf(context, after).map(({ user }) => user)]);
  return { code: "broken-reference", object: after, ...more, hurts };
}

const selectsPods: Rule = (change) => {
  const { context, before, after, behind } = change;
  if (behind.after.length || !hasSelector(after)) return [];
  const isChanged = selectorOf(before) !== selectorOf(after);
  if (!behind.before.length && (!isChanged || context.seesCluster())) return [];
  const scope = context.seesCluster() ? "no pod" : "no pod of the release";
  const today = behind.before.length ? ` Today it reaches ${someOf(behind.before.map(described))}.` : "";
  return [
    finding(change, {
      risk: behind.before.length ? "outage" : "unknown",
      field: "spec.selector",
      text: `After the upgrade, the selector ${selectorOf(after)} of ${described(after)} matches ${scope}.${today}`,
      fix: "Give the Service's selector and the pods' labels the same values.",
    }),
  ];
};

const reachesPorts: Rule = (change) => {
  const { before, after, behind } = change;
  const oldNumbers = declaredPorts(behind.before).map(({ containerPort }) => containerPort);
  const hasNewPort = declaredPorts(behind.after).some(({ containerPort }) => !oldNumbers.includes(containerPort));
  return (behind.after.length ? (after.spec?.ports ?? []) : []).map((port, at) => {
    const old = before.spec?.ports?.find((it) => samePort(it, port) || (it.name && it.name === port.name));
    if (!old || isListenedOn(targetOf(port), behind.after)) return undefined;
    const [wasDeclared, isMoved] = [isDeclared(targetOf(old), behind.before), targetOf(old) !== targetOf(port)];
    if (!wasDeclared && !isMoved) return undefined;
    const isSure = typeof targetOf(port) === "string" || (wasDeclared && (hasNewPort || isMoved));
    return finding(change, {
      risk: isSure ? "outage" : "unknown",
      field: `spec.ports[${at}].targetPort`,
      text: `${described(after)} sends port ${port.port} to ${targetOf(port)}, which no container of ${someOf(behind.after.map(described))} declares.`,
      fix: "Make the Service's targetPort the name or number of a port that the container declares.",
    });
  });
};

/** The workloads whose arguments or environment have this address. */
function callersOf({ context: { outcomes }, after }: Change, port: number) {
  const { name, namespace } = after.metadata;
  const calls = ({ metadata }: KubeObject, word: string) =>
    word.endsWith(`:${port}`) &&
    (word.replace(":", ".").startsWith(`${name}.${namespace}.`) ||
      (word === `${name}:${port}` && metadata.namespace === namespace));
  return ownersOf(
    activeWorkloads(outcomes.index).filter(({ workload }) =>
      textsGivenTo(workload).some(
        (text) => !outcomes.goes(workload) && text.split(/[^\w.:-]+/).some((word) => calls(workload, word)),
      ),
    ),
  );
}

function portLost(change: Change, port: ServicePort) {
  const { context, before, after } = change;
  const isSeen = context.seesCluster();
  const callers = callersOf(change, port.port);
  const users = usersOf(context, after);
  // One that still names the port has a finding of its own.
  if (users.some(({ reference }) => !hasPort(after, reference.port) && hasPort(before, reference.port)))
    return undefined;
  const isPublic = FROM_OUTSIDE.includes(before.spec?.type ?? "");
  const isMoved = after.spec?.ports?.some((it) => !before.spec?.ports?.some((old) => samePort(old, it)));
  if (!callers.length && !isPublic && isSeen && isMoved && users.length) return undefined;
  const who = callers.length ? `${someOf(callers.map(described))} calls it there.` : "Who calls it there is unknown.";
  return finding(change, {
    risk: callers.length ? "outage" : "unknown",
    hurts: callers,
    field: "spec.ports",
    text: `${described(after)} no longer has port ${port.port}. ${who}`,
    fix: "Keep the old port beside the new one until its clients have moved.",
  });
}

const keepsPorts: Rule = (change) =>
  (change.before.spec?.ports ?? [])
    .filter((port) => !isForMetrics(port) && !change.after.spec?.ports?.some((kept) => samePort(kept, port)))
    // A pod's own address, which is what a headless Service gives, has every port.
    .filter(
      () => change.after.spec?.clusterIP !== "None" && (change.behind.before.length || !change.context.seesCluster()),
    )
    .map((port) => portLost(change, port));

const staysPublic: Rule = (change) => {
  const { before, after } = change;
  const [from = "ClusterIP", to = "ClusterIP"] = [before.spec?.type, after.spec?.type];
  const moved = before.spec?.ports?.find((old) =>
    after.spec?.ports?.some((it) => samePort(it, old) && old.nodePort && it.nodePort && it.nodePort !== old.nodePort),
  );
  const isNarrowed = from !== to && FROM_OUTSIDE.includes(from) && to !== "LoadBalancer";
  const loss = isNarrowed ? `changes from ${from} to ${to}` : moved && `gives up the node port ${moved.nodePort}`;
  return [
    loss !== undefined &&
      finding(change, {
        risk: "outage",
        hurts: [],
        field: isNarrowed ? "spec.type" : "spec.ports",
        text: `${described(after)} ${loss}, so clients outside the cluster lose its address.`,
        fix: "Keep the Service as it is until those clients have another way in.",
      }),
  ];
};

function changesIn(context: CheckContext): Change[] {
  const { now, outcomes, pairs, pairOf } = context;
  const namespaces = new Set(pairs.map(({ before, after }) => (after ?? before)?.metadata.namespace));
  return outcomes.index.all(SERVICES).flatMap((written) => {
    const live = namespaces.has(written.metadata.namespace) && now.find(SERVICES, written.metadata);
    if (!live || outcomes.goes(written)) return [];
    const pair = pairOf(written);
    const [before, after] = [pair?.after ? (pair.before ?? live) : live, written] as [Service, Service];
    const behind = {
      before: ownersOf(backendsOf(now, before)),
      after: ownersOf(backendsOf(outcomes.index, after).filter(({ workload }) => !outcomes.goes(workload))),
    };
    const isConcerned = pair || behind.before.some((owner) => pairOf(owner) || outcomes.goes(owner));
    return isConcerned ? [{ context, before, after, behind }] : [];
  });
}

export const checkServices: UpgradeCheck = (context) => {
  const changes = changesIn(context);
  const findings = changes.flatMap((change) =>
    present([selectsPods, reachesPorts, keepsPorts, staysPublic].flatMap((rule) => rule(change))),
  );
  const reaching = unique(changes.filter(({ behind }) => behind.after.length).map(({ after }) => objectKey(after)));
  if (findings.length || !reaching.length) return findings;
  return [
    { checked: `${counted(reaching.length, "Service")}: each still selects pods, and its ports lead where they did.` },
  ];
};
