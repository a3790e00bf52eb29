import { present, unique } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { SERVICES, VOLUMES } from "@/lib/kube/resources";
import { described, type ObjectOutcomes } from "./object-outcomes";
import { referencesOf } from "./references";
import { backendsOf } from "./references/backends";
import { TRAFFIC_REFERENCES } from "./references/of-traffic";
import { CSI_DRIVERS, claimOfVolume, LONGHORN_DRIVER, STORAGE_CLASSES, volumesOfDriver } from "./storage";
import { activeWorkloads, podSpecOf } from "./workloads";

/** A driver's node plugin shows itself by the socket folder that it shares with the kubelet. */
export function providesDriver(object: KubeObject, driver: string) {
  if (object.kind === CSI_DRIVERS.kind) return object.metadata.name === driver;
  if (object.kind !== "DaemonSet") return false;
  if (driver === LONGHORN_DRIVER && object.metadata.name === "longhorn-manager") return true;
  return (podSpecOf(object).volumes ?? []).some(({ hostPath }) => hostPath?.path.split("/").includes(driver));
}

function breakStorage(outcomes: ObjectOutcomes, sparedDrivers: string[]) {
  const { index } = outcomes;
  const drivers = unique(
    present([
      ...index.all(VOLUMES).map((volume) => volume.spec?.csi?.driver),
      ...index.all(STORAGE_CLASSES).map((storageClass) => storageClass.provisioner),
    ]),
  );
  for (const driver of drivers.filter((name) => !sparedDrivers.includes(name))) {
    const provider = [...outcomes.gone].find((object) => providesDriver(object, driver));
    if (!provider) continue;
    const classes = index.all(STORAGE_CLASSES).filter(({ provisioner }) => provisioner === driver);
    for (const user of [...volumesOfDriver(index, driver), ...classes]) {
      outcomes.mark(user, "broken", `Its storage driver, ${driver}, is removed`, provider);
    }
  }
  for (const volume of index.all(VOLUMES).filter((candidate) => outcomes.fails(candidate))) {
    const claim = claimOfVolume(index, volume);
    if (claim) outcomes.mark(claim, "broken", "Its volume can no longer be mounted", volume);
  }
}

function loses(outcomes: ObjectOutcomes, user: KubeObject, needs: (KubeObject | undefined)[], effect = "") {
  const lost = needs.find((need) => outcomes.fails(need));
  if (lost) outcomes.mark(user, "broken", `It loses ${described(lost)}${effect}`, lost);
}

function breakWorkloads(outcomes: ObjectOutcomes) {
  for (const { workload, owner, needs } of activeWorkloads(outcomes.index)) {
    if (!outcomes.goes(workload)) loses(outcomes, owner, needs);
  }
}

function breakServices(outcomes: ObjectOutcomes) {
  const namespacesWithLosses = new Set([...outcomes.gone].map(({ metadata }) => metadata.namespace));
  for (const service of outcomes.index.all(SERVICES)) {
    if (!namespacesWithLosses.has(service.metadata.namespace)) continue;
    const backends = backendsOf(outcomes.index, service);
    const [first] = backends;
    if (first && backends.every(({ workload }) => outcomes.goes(workload))) {
      outcomes.mark(service, "broken", "Every workload behind it is deleted", first.owner);
    }
  }
}

function breakServiceUsers(outcomes: ObjectOutcomes) {
  const { index } = outcomes;
  for (const user of index.objects.filter((object) => TRAFFIC_REFERENCES.has(kindKey(object)))) {
    for (const reference of referencesOf(user))
      loses(outcomes, user, [index.find(reference.type, reference)], reference.effect);
  }
}

/** Marks what stays but loses something that it needs. Each step builds on the one before. */
export function markBreakage(outcomes: ObjectOutcomes, sparedDrivers: string[] = []) {
  if (!outcomes.gone.size) return;
  breakStorage(outcomes, sparedDrivers);
  breakWorkloads(outcomes);
  breakServices(outcomes);
  breakServiceUsers(outcomes);
}
