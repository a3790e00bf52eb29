import { present, someOf, worstOf } from "@/lib/base/collections";
import { isA, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { CLAIMS, SERVICES, VOLUMES } from "@/lib/kube/resources";
import { mountsOf } from "../mounts";
import { described } from "../object-outcomes";
import { backendsOf, hasSelector } from "../references/backends";
import { type PlannedObject, RISKS, type Risk } from "../types";
import { activeWorkloads, isActiveWorkload, isWorkloadKind } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { usesClaims } from "./claims";
import { deletedByHelm } from "./removals";
import { isRouteReplaced } from "./routes";

/** Kubernetes' own, and those of the Gateway API, Istio, Traefik, Contour and OpenShift. */
const WAYS_IN = /^(APIService|Ingress(Route\w*)?|Gateway|VirtualService|HTTPProxy|([A-Z]+)?Route)$/;

const holdsData = (object: KubeObject) =>
  isA(object, VOLUMES) || (isA(object, CLAIMS) && Boolean(object.spec?.volumeName));

/** A Job that is seen to run does not go on in its successor. With no route, `checkRenamedJobs` decides. */
function isRenamed(context: CheckContext, workload: KubeObject) {
  const { continued, now } = context;
  const owner = activeWorkloads(now).find((it) => it.workload === workload)?.owner ?? workload;
  const next = continued.find(({ before, isRenamed }) => isRenamed && objectKey(before) === objectKey(owner));
  return (
    next &&
    !mountsOf(next.before).length &&
    !usesClaims(next.before) &&
    (owner.kind !== "Job" || !context.seesCluster())
  );
}

/** A Service without a selector stands for something outside the cluster. */
const leadsSomewhere = (context: CheckContext, service: KubeObject) =>
  isA(service, SERVICES) && (!hasSelector(service) || backendsOf(context.now, service).length > 0);

function isMissed(context: CheckContext, object: KubeObject) {
  if (isWorkloadKind(object)) return isActiveWorkload(object) && !isRenamed(context, object);
  if (WAYS_IN.test(object.kind)) return !isRouteReplaced(context, object);
  return leadsSomewhere(context, object) || holdsData(object) || object.kind === "IngressClass";
}

export const checkDropped: UpgradeCheck = (context) => {
  const { outcomes, continued } = context;
  const renamed = continued.filter(
    ({ before, isRenamed }) => isRenamed && outcomes.goes(before) && !isMissed(context, before),
  );
  const unneeded = deletedByHelm(context).filter(
    (object) =>
      !isMissed(context, outcomes.index.find(object, object.metadata) ?? object) &&
      !renamed.some(({ before }) => before === object),
  );
  const isClean = outcomes.planned().every(({ outcome }) => outcome === "deleted" || outcome === "kept");
  return present([
    ...renamed.map(
      ({ before, after }) => `${described(before)} holds no data, and ${described(after)} takes its place.`,
    ),
    isClean &&
      unneeded.length > 0 &&
      `Holdfast found nothing that needs the objects that the new version drops: ${someOf(unneeded.map(described))}.`,
  ]).map((checked) => ({ checked }));
};

interface Outcomes {
  objects: PlannedObject[];
  unknowns: string[];
  findings: UpgradeFinding[];
}

/** Unlike an uninstall, an upgrade may delete what nothing needs, such as an old ConfigMap, and still be routine. */
export function upgradeRisk(context: CheckContext, { objects, unknowns, findings }: Outcomes): Risk {
  const has = (wanted: PlannedObject["outcome"]) => objects.some(({ outcome }) => outcome === wanted);
  const applies: Partial<Record<Risk, boolean>> = {
    "data-loss": has("destroyed"),
    outage: has("broken") || [...context.outcomes.gone].some((object) => isMissed(context, object)),
    unknown: has("unknown") || unknowns.length > 0,
  };
  return worstOf(RISKS, [...RISKS.filter((risk) => applies[risk]), ...findings.map(({ risk }) => risk)]);
}
