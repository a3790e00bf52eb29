import { present, someOf } from "@/lib/base/collections";
import { addressText, isA, type KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { CONFIG_MAPS, SECRETS, SERVICES, type Service } from "@/lib/kube/resources";
import { described } from "../object-outcomes";
import { podLabelsOf } from "../references/backends";
import { podSpecPath } from "../references/of-pods";
import { isRouteKind } from "../references/of-traffic";
import { declaredPorts, hasPort, isForMetrics } from "../references/ports";
import { SERVICE_ACCOUNTS } from "../references/reference";
import { accountsBoundBy, bindingsIn, rightsLacking, rightsOf } from "../references/rights";
import { isWorkloadKind } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { entriesOf } from "./entries";
import { deletedByHelm } from "./removals";
import { changedRbac } from "./rights";
import type { Continued } from "./successors";

/** What an upgrade takes away that something outside the release may use. The other checks follow it where that is seen. */

/** Nothing refers to these. */
export const NEVER_NAMED =
  /^(PodDisruptionBudget|HorizontalPodAutoscaler|PodSecurityPolicy|NetworkPolicy|ResourceQuota|LimitRange|\w+WebhookConfiguration|ServiceMonitor|PodMonitor|PrometheusRule)$/;
/** These change with every version, so whoever selected by them would not have lasted until now. */
const VERSION_LABEL = /^(helm\.sh\/chart|chart|app\.kubernetes\.io\/version)$|checksum|hash/;
/** The same goes for a name that ends in a hash of the content. */
const HASHED_NAME = /^(.+)-(?=[a-z]*\d)[a-z\d]{5,}$|^(.+)-[bcdfghkmt245-9]{10}$/;

const isData = (object: KubeObject) => isA(object, SECRETS) || isA(object, CONFIG_MAPS);
const stemOf = ({ metadata }: KubeObject) => metadata.name.match(HASHED_NAME)?.slice(1).find(Boolean);

function mayBeNamed({ pairs }: CheckContext, object: KubeObject) {
  if (NEVER_NAMED.test(object.kind) || isWorkloadKind(object) || isRouteKind(kindKey(object))) return false;
  const stem = isData(object) && stemOf(object);
  return !stem || !pairs.some(({ before, after }) => !before && after?.kind === object.kind && stemOf(after) === stem);
}

function partsLost({ before, after }: Continued) {
  if (isData(after)) {
    const kept = entriesOf(after);
    const keys = Object.keys(entriesOf(before)).filter((key) => !Object.hasOwn(kept, key));
    return { field: "data", what: keys.map((key) => `the key ${key}`) };
  }
  if (isA(after, SERVICES)) {
    const lost = ((before as Service).spec?.ports ?? []).filter(
      ({ name, port }) => !hasPort(after, name) || !hasPort(after, port),
    );
    // A number that goes has a finding of its own.
    const renamed = lost.filter((port) => hasPort(after, port.port) && !isForMetrics(port));
    return {
      field: "spec.ports",
      what: renamed.map(({ name }) => `the port name ${name}`),
      isAnyLost: lost.length > 0,
    };
  }
  const kept = declaredPorts([after]);
  const ports = declaredPorts([before]).filter(
    ({ name, containerPort }) => !kept.some((it) => it.containerPort === containerPort && (!name || it.name === name)),
  );
  const labels = Object.entries(podLabelsOf(before)).filter(([key, value]) => podLabelsOf(after)[key] !== value);
  const isSelected = !after.kind.endsWith("Job");
  const lasting = labels.filter(([key]) => isSelected && !VERSION_LABEL.test(key));
  const what = [
    ...lasting.map((label) => `the pod label ${label.join("=")}`),
    ...ports
      .filter((port) => isSelected && !isForMetrics(port))
      .map((port) => `the port ${port.name ?? port.containerPort}`),
  ];
  const field = lasting.length
    ? podSpecPath(after).replace(/spec$/, "metadata.labels")
    : `${podSpecPath(after)}.containers`;
  return { field, what, isAnyLost: labels.length + ports.length > 0 };
}

/** The accounts outside the release to which its own roles and bindings give less than before. */
function othersLosingRights({ now, outcomes, pairOf }: CheckContext) {
  const before = { index: now, has: () => true };
  const after = { index: outcomes.index, has: (object: KubeObject) => !outcomes.goes(object) };
  return bindingsIn(before).flatMap((binding) =>
    accountsBoundBy(binding)
      .filter((metadata) => !pairOf({ ...SERVICE_ACCOUNTS, metadata }) && !outcomes.goes(binding))
      .filter((account) => rightsLacking(rightsOf(before, account), rightsOf(after, account)).length)
      .map((account) => ({ binding, account })),
  );
}

export const checkTakenAway: UpgradeCheck = (context) => {
  const doubt = (object: KubeObject, field: string | undefined, what: string): UpgradeFinding => ({
    code: "may-be-used",
    risk: "unknown",
    object,
    field,
    text: `The upgrade takes away ${what}. Whether something outside the release uses that could not be seen.`,
    fix: "Look on the cluster itself, or give Holdfast a route to it.",
  });
  const dropped = deletedByHelm(context);
  const lost = context.continued.map((pair) => ({
    ...partsLost(pair),
    after: pair.after,
  }));
  const takesAway =
    dropped.length > 0 ||
    changedRbac(context).length > 0 ||
    lost.some(({ what, isAnyLost }) => what.length || isAnyLost);
  if (!takesAway || context.seesCluster()) return [];
  return present([
    ...dropped.map((object) => mayBeNamed(context, object) && doubt(object, undefined, described(object))),
    ...lost.map(
      ({ after, field, what }) => what.length > 0 && doubt(after, field, `${someOf(what)} of ${described(after)}`),
    ),
    ...othersLosingRights(context).map(({ binding, account }) =>
      doubt(binding, undefined, `rights of the account ${addressText(account)}`),
    ),
  ]);
};
