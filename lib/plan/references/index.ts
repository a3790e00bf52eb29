import { oncePer } from "@/lib/base/memo";
import { isA, type KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { AUTOSCALERS, CLAIMS } from "@/lib/kube/resources";
import { STORAGE_CLASSES } from "../storage";
import { isWorkloadKind } from "../workloads";
import { fieldsAt, textIn, wholeOf } from "./fields";
import { referencesOfPods } from "./of-pods";
import { TRAFFIC_REFERENCES } from "./of-traffic";
import { named, type Reference } from "./reference";

function storageClasses(object: KubeObject) {
  const isBound = isA(object, CLAIMS) && object.spec?.volumeName;
  const path = isA(object, CLAIMS) ? "spec" : "spec.volumeClaimTemplates[].spec";
  return isBound ? [] : named(wholeOf(object), `${path}.storageClassName`, { type: STORAGE_CLASSES });
}

const scaleTarget = (autoscaler: KubeObject) =>
  fieldsAt(wholeOf(autoscaler), "spec.scaleTargetRef").flatMap((target) => {
    const type = { apiVersion: textIn(target, "apiVersion") ?? "apps/v1", kind: textIn(target, "kind") ?? "" };
    return named(target, "name", { type, namespace: autoscaler.metadata.namespace });
  });

/** All that an object names and needs. */
export const referencesOf = oncePer((object: KubeObject): Reference[] => {
  if (isWorkloadKind(object)) return [...referencesOfPods(object), ...storageClasses(object)];
  if (isA(object, CLAIMS)) return storageClasses(object);
  if (isA(object, AUTOSCALERS)) return scaleTarget(object);
  return TRAFFIC_REFERENCES.get(kindKey(object))?.(object) ?? [];
});
