import { posix } from "node:path";
import { present, unique } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import type { Container } from "@/lib/kube/resources";
import { type Mount, placeOf, tidyPath } from "../mounts";
import { described } from "../object-outcomes";
import { podSpecPath } from "../references/of-pods";
import { podSpecOf } from "../workloads";
import type { UpgradeFinding } from "./check";

/** Where a program's settings say that its data is, and whether that is still the same place on its volume. */

/** One container on one side of the upgrade. */
export interface Side {
  workload: KubeObject;
  container: Container;
  mounts: Mount[];
  settings: Map<string, string>;
}

const DATA_SETTING = /data|db|stor|dir|path|home|folder|root/i;
const NOT_DATA =
  /(^|[_./-])(te?mp(dir)?|cache|sock(et)?|pid(file)?|log.?(file|path)|conf(ig)?|certs?|keys?(tore)?|truststore|password|scripts?|probe|url|prefix|context)($|[_./-])/i;
const SURELY_DATA = /(^|[_.-])(pgdata|data.?(dir|path|folder|directory)|dbpath|path\.data|tsdb\.path)$/i;

/** Where the makers' images keep data when the setting is absent. */
const DEFAULT_FOLDERS = new Map([
  ["PGDATA", "/var/lib/postgresql/data"],
  ["datadir", "/var/lib/mysql"],
  ["dbpath", "/data/db"],
]);

export const placeIn = ({ mounts, container }: Side, path: string | undefined) =>
  path === undefined ? undefined : placeOf(mounts, container, path);

type Place = ReturnType<typeof placeIn>;

export const isSamePlace = (a: Place, b: Place) => a?.mount.storage === b?.mount.storage && a?.folder === b?.folder;
const placeText = (place: Place) =>
  place ? `${place.folder} on ${place.mount.storage}` : "a folder that goes with the pod";

export function foldersOf(before: Side, after: Side) {
  const names = unique([...before.settings.keys(), ...after.settings.keys()]);
  return names
    .filter((name) => SURELY_DATA.test(name) || (DATA_SETTING.test(name) && !NOT_DATA.test(name) && name !== "PATH"))
    .map((name) => {
      const [from, to] = [before, after].map((side) => side.settings.get(name) ?? DEFAULT_FOLDERS.get(name));
      return { name, from, to, old: placeIn(before, from), current: placeIn(after, to) };
    });
}

export function movedFolder(before: Side, after: Side): UpgradeFinding | undefined {
  const folders = foldersOf(before, after);
  const common = {
    code: "data-moved",
    object: after.workload,
    field: `${podSpecPath(after.workload)}.containers`,
  } as const;
  const moved = folders.find(({ to, old, current }) => old && to && !isSamePlace(old, current));
  if (moved) {
    return {
      ...common,
      risk: "outage",
      text: `${moved.name} of ${described(after.workload)} ${moved.from === moved.to ? `stays ${moved.to}, under another mount` : `changes from ${moved.from} to ${moved.to}`}. Its data is in ${placeText(moved.old)}, and it will look in ${placeText(moved.current)}.`,
      fix: `Keep ${moved.name} where the files are, or move them first.`,
    };
  }
  // Only the image knows the folder of a setting that is absent. It is mostly where the volume is mounted.
  const known = present(folders.flatMap(({ from, to, old, current }) => (from && to ? [old, current] : [])));
  const oneSided = folders.filter(({ name, from, to }) => SURELY_DATA.test(name) && (!from || !to));
  const open = oneSided.find(({ name, old, current }) => {
    const place = old ?? current;
    const others = oneSided
      .filter((it) => it.name !== name && !it.old === Boolean(old))
      .map((it) => it.old ?? it.current);
    return place && place.folder !== place.mount.subPath && ![...known, ...others].some((it) => isSamePlace(it, place));
  });
  return (
    open && {
      ...common,
      risk: "unknown",
      text: `${described(after.workload)} ${open.to ? `now sets ${open.name} to ${open.to}` : `no longer sets ${open.name}, which was ${open.from}`}. Whether that is the folder that the image uses by itself is unknown.`,
      fix: `Look where the files are on the volume, and set ${open.name} to that folder.`,
    }
  );
}

/** Files of configuration are often mounted into a data folder, and hide nothing that the program wrote. */
export function hiddenFolder(before: Side, after: Side): UpgradeFinding | undefined {
  const isScratch = (name: string) =>
    podSpecOf(after.workload).volumes?.some((it) => it.name === name && it.emptyDir !== undefined);
  const hiding = after.container.volumeMounts?.find(({ name, mountPath }) => {
    const [old, current] = [before, after].map((side) => placeIn(side, tidyPath(mountPath)));
    return (
      old &&
      old.mount.mountPath !== tidyPath(mountPath) &&
      !isSamePlace(old, current) &&
      (current || isScratch(name)) &&
      !NOT_DATA.test(posix.basename(mountPath))
    );
  });
  return (
    hiding && {
      code: "data-moved",
      risk: "unknown",
      object: after.workload,
      field: `${podSpecPath(after.workload)}.containers`,
      text: `${described(after.workload)} mounts the volume ${hiding.name} over ${hiding.mountPath}, which hides any files that it has there today.`,
      fix: "If that folder has files, move them to the new volume first.",
    }
  );
}
