import { present } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import { CLAIMS, type Claim, CONFIG_MAPS, type ConfigMap, type Container, type Workload } from "@/lib/kube/resources";
import { type Mount, mountsOf } from "../mounts";
import { podSpecOf } from "../workloads";
import { storeOfImage } from "./images";
import type { Setup, Store } from "./store";

/** Finds an object beside a workload, on one side of an upgrade. */
export type ObjectFinder = (
  type: typeof CLAIMS | typeof CONFIG_MAPS,
  workload: KubeObject,
  name: string,
) => KubeObject | undefined;

/** A container that has data which outlives its pod. */
export interface DataContainer {
  workload: KubeObject;
  name: string;
  field: string;
  /** Absent if its image is not a known store. */
  store?: Store;
  setup: Setup;
  /** Names for where its data is, which are equal for the same place. */
  places: string[];
}

const DUMPS = /\b(pg_dump(all)?|mysqldump|mariadb-dump|mongodump)\b/;
const DATA_FOLDER = /^\/(var\/lib|bitnami|data)\b/;

function placesOf(workload: KubeObject, mount: Mount, find: ObjectFinder) {
  const { name, namespace } = workload.metadata;
  const first = (workload as Workload).spec?.ordinals?.start ?? 0;
  const claim = mount.isFromTemplate ? `${mount.volume}-${name}-${first}` : mount.claim;
  // A new claim may be bound to the volume of an old one.
  const bound = claim && (find(CLAIMS, workload, claim) as Claim | undefined)?.spec?.volumeName;
  const places = claim ? present([`claim ${namespace}/${claim}`, bound && `volume ${bound}`]) : [mount.storage];
  return places.map((place) => `${place} ${mount.subPath}`);
}

/** All of the pod's ConfigMaps count, since an init container often copies the configuration into place. */
function settingsOf(workload: KubeObject, container: Container, find: ObjectFinder) {
  const dataOf = (name: string | undefined) =>
    (name && (find(CONFIG_MAPS, workload, name) as ConfigMap | undefined)?.data) || {};
  const variables = (container.env ?? []).map(({ name, value, valueFrom }) => {
    const { name: map, key = "" } = valueFrom?.configMapKeyRef ?? {};
    return `${name}=${value ?? dataOf(map)[key] ?? (valueFrom ? "?" : "")}`;
  });
  const imported = (container.envFrom ?? []).flatMap(({ configMapRef }) => Object.entries(dataOf(configMapRef?.name)));
  const files = (podSpecOf(workload).volumes ?? []).flatMap(({ configMap }) => Object.values(dataOf(configMap?.name)));
  return [...variables, ...imported.map((entry) => entry.join("=")), ...wordsOf(container), ...files].join("\n");
}

const wordsOf = ({ command, args }: Container) => [...(command ?? []), ...(args ?? [])];

/** Jobs and init containers are left out: they use a store's image for its client programs. */
export function dataContainersOf(workload: KubeObject, find: ObjectFinder): DataContainer[] {
  if (workload.kind.endsWith("Job")) return [];
  const { containers, initContainers } = podSpecOf(workload);
  return (containers ?? []).flatMap((container, index) => {
    const image = String(container.image ?? "");
    const mounts = mountsOf(workload).filter((mount) => mount.container === container && !mount.readOnly);
    const folders = mounts.map(({ mountPath }) => mountPath);
    const isBackup = DUMPS.test(wordsOf(container).join(" ")) && !folders.some((path) => DATA_FOLDER.test(path));
    const { store, version } = storeOfImage(image, folders) ?? {};
    const places = store?.keepsDataElsewhere
      ? [`${store.name} ${workload.metadata.namespace}`]
      : mounts.flatMap((mount) => placesOf(workload, mount, find));
    if (!places.length || isBackup) return [];
    const setup = {
      image,
      version,
      settings: store && settingsOf(workload, container, find),
      initImages: present((initContainers ?? []).map((it) => it.image)),
      hasLivenessProbe: "livenessProbe" in container,
    };
    const field = `${workload.kind === "Pod" ? "spec" : "spec.template.spec"}.containers[${index}].image`;
    return { workload, name: container.name, field, store, setup, places };
  });
}
