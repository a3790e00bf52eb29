import { worstOf } from "@/lib/collections";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CLAIMS, VOLUMES } from "@/lib/kube/resources";
import type { Ledger } from "../ledger";
import { type PlannedObject, RISKS, type Risk } from "../types";
import { isActiveWorkload } from "../workloads";

/** Kubernetes' own, and those of the Gateway API, Istio, Traefik, Contour and OpenShift. */
const WAYS_IN = /^(Service|APIService|Ingress(Class|Route\w*)?|Gateway|VirtualService|HTTPProxy|([A-Z]+)?Route)$/;

const holdsData = (object: KubeObject) =>
  isA(object, VOLUMES) || (isA(object, CLAIMS) && Boolean(object.spec?.volumeName));

const isMissed = (object: KubeObject) => isActiveWorkload(object) || WAYS_IN.test(object.kind) || holdsData(object);

/** Unlike an uninstall, an upgrade may delete what nothing needs, such as an old ConfigMap, and still be routine. */
export function upgradeRisk(ledger: Ledger, objects: PlannedObject[], unknowns: string[]): Risk {
  const has = (wanted: PlannedObject["outcome"]) => objects.some(({ outcome }) => outcome === wanted);
  const applies: Partial<Record<Risk, boolean>> = {
    "data-loss": has("destroyed"),
    outage: has("broken") || [...ledger.gone].some(isMissed),
    unknown: has("unknown") || unknowns.length > 0,
  };
  return worstOf(
    RISKS,
    RISKS.filter((risk) => applies[risk]),
  );
}
