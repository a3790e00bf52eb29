import { present, someOf, unique } from "@/lib/base/collections";
import type { Container, Workload } from "@/lib/kube/resources";
import { storeOfImage } from "../data-stores/images";
import { type Mount, mountsOf } from "../mounts";
import { described } from "../object-outcomes";
import { podSpecPath } from "../references/of-pods";
import { imageName, podSpecOf } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { foldersOf, hiddenFolder, isSamePlace, movedFolder, placeIn, type Side } from "./data-folders";
import { pathSettings } from "./path-settings";
import { type Continued, workloadsAmong } from "./successors";

/** Does every program still find its data? One that does not looks healthy, on an empty folder. */

function replacedStorage({ now }: CheckContext, mount: Mount, after: Side): UpgradeFinding | undefined {
  const replacing = after.container.volumeMounts?.find(
    ({ name, mountPath }) => name === mount.volume || mountPath.replace(/\/$/, "") === mount.mountPath,
  );
  if (!replacing) return undefined;
  const taken = after.mounts.find(({ volume }) => volume === replacing.name);
  const { namespace } = after.workload.metadata;
  const isThere =
    taken?.claim && now.find({ apiVersion: "v1", kind: "PersistentVolumeClaim" }, { namespace, name: taken.claim });
  const next = taken
    ? `${taken.storage}, which ${isThere ? "holds other data" : "it has not used before"}`
    : "a volume that starts empty with each pod";
  return {
    code: "claim-replaced",
    risk: "outage",
    object: after.workload,
    field: `${podSpecPath(after.workload)}.volumes`,
    text: `At ${mount.mountPath}, ${described(after.workload)} leaves ${mount.storage} for ${next}.`,
    fix: `Keep it on ${mount.storage}, or copy the data over first.`,
  };
}

function movedMount(context: CheckContext, mount: Mount, before: Side, after: Side): UpgradeFinding | undefined {
  const current = placeIn(after, mount.mountPath);
  if (isSamePlace(placeIn(before, mount.mountPath), current)) return undefined;
  // The mount and the setting that names it have moved together.
  if (foldersOf(before, after).some((it) => it.old?.mount === mount && isSamePlace(it.old, it.current)))
    return undefined;
  const same = after.mounts.filter(
    ({ storage, container }) => storage === mount.storage && container === after.container,
  );
  const common = { code: "data-moved", risk: "outage", object: after.workload } as const;
  const name = described(after.workload);
  const [other] = same;
  if (!other) {
    const text = `${name} no longer mounts ${mount.storage}, which it has at ${mount.mountPath}.`;
    const fix = "Keep the mount, unless the data there is no longer needed.";
    return replacedStorage(context, mount, after) ?? { ...common, field: mount.field, text, fix };
  }
  if (current?.mount.storage === mount.storage) {
    return {
      ...common,
      field: `${current.mount.field}.subPath`,
      text: `At ${mount.mountPath}, ${name} sees the folder ${current.folder} of ${mount.storage}, and its data is in ${mount.subPath}.`,
      fix: "Keep the old subPath, or move the files on the volume first.",
    };
  }
  return {
    ...common,
    field: `${other.field}.mountPath`,
    text: `${name} mounts ${mount.storage} at ${someOf(same.map((it) => it.mountPath))} and no longer at ${mount.mountPath}, and Holdfast found no setting that moves its data folder to match.`,
    fix: `Keep the mount at ${mount.mountPath}, or set the program's data folder to the new path.`,
  };
}

/** Kubernetes hands a claim's files to `fsGroup`. Without that, only an init container that runs `chown` does. */
function otherUser(before: Side, after: Side): UpgradeFinding | undefined {
  const [old, current] = [before, after].map(
    ({ workload, container }) => container.securityContext?.runAsUser ?? podSpecOf(workload).securityContext?.runAsUser,
  );
  const pod = podSpecOf(after.workload);
  const hasOnlyClaims = after.mounts.every(({ claim, isFromTemplate }) => claim ?? isFromTemplate);
  const isHandedOver =
    (pod.securityContext?.fsGroup && hasOnlyClaims) || JSON.stringify(pod.initContainers ?? []).includes("chown");
  if (!current || current === old || isHandedOver) return undefined;
  return {
    code: "data-moved",
    risk: "unknown",
    object: after.workload,
    field: `${podSpecPath(after.workload)}.securityContext`,
    text: `${described(after.workload)} now runs as user ${current} and Holdfast found no fsGroup or chown that gives that user its volume, so it may not be able to read the files that it wrote before.`,
    fix: "Set fsGroup for a claim, change the files' owner, or keep the old user.",
  };
}

function madeReadOnly(own: Mount[], after: Side): UpgradeFinding | undefined {
  const wasWritten = ({ mountPath }: Mount) => own.some((old) => old.mountPath === mountPath && !old.readOnly);
  const mount = after.mounts.find((it) => it.container === after.container && it.readOnly && wasWritten(it));
  return (
    mount && {
      code: "data-moved",
      risk: storeOfImage(after.container.image ?? "") ? "outage" : "unknown",
      object: after.workload,
      field: `${mount.field}.readOnly`,
      text: `${described(after.workload)} can no longer write to ${mount.storage}.`,
      fix: "Keep the mount writable, unless the program only reads there.",
    }
  );
}

function fewerReplicas({ before, after }: Continued): UpgradeFinding | undefined {
  // A count that is taken away goes back to 1.
  const [old, current = 1] = [before, after].map((side) => (side as Workload).spec?.replicas ?? undefined);
  if (!(after as Workload).spec?.volumeClaimTemplates?.length || !old || !current || current >= old) return undefined;
  return {
    code: "data-moved",
    risk: "unknown",
    object: after,
    field: "spec.replicas",
    text: `${described(after)} goes from ${old} to ${current} replicas, so the claims of the others are no longer mounted. Whether their data is also elsewhere is unknown.`,
    fix: "Move the data off those replicas first, as the software's manual says.",
  };
}

function findingsOn(context: CheckContext, workload: Continued): UpgradeFinding[] {
  const mounts = { before: mountsOf(workload.before), after: mountsOf(workload.after) };
  const sideOf = (side: "before" | "after", container: Container): Side => ({
    workload: workload[side],
    container,
    mounts: mounts[side],
    settings: pathSettings(context, workload[side], container, side),
  });
  const containers = podSpecOf(workload.after).containers ?? [];
  return unique(mounts.before.map(({ container }) => container)).flatMap((old) => {
    const own = mounts.before.filter(({ container }) => container === old);
    const isStillMounted = own.every(({ storage }) => mounts.after.some((it) => it.storage === storage));
    const isAlone = podSpecOf(workload.before).containers?.length === 1;
    const current =
      containers.find(({ name }) => name === old.name) ??
      containers.find(({ image }) => imageName(image) === imageName(old.image)) ??
      mounts.after.find(
        ({ container, storage }) =>
          own.some((it) => it.storage === storage) && !mounts.before.some((it) => it.container.name === container.name),
      )?.container ??
      // A sidecar that goes takes no data with it.
      (isStillMounted && !isAlone ? undefined : containers[0]);
    if (!current) return [];
    const [before, after] = [sideOf("before", old), sideOf("after", current)];
    const moved = present(own.map((mount) => movedMount(context, mount, before, after)));
    return moved.length
      ? moved
      : present([
          movedFolder(before, after) ?? hiddenFolder(before, after),
          otherUser(before, after),
          madeReadOnly(own, after),
        ]);
  });
}

export const checkData: UpgradeCheck = (context) => {
  const stateful = workloadsAmong(context.continued).filter(({ before }) => mountsOf(before).length);
  const findings = stateful.flatMap((workload) => present([...findingsOn(context, workload), fewerReplicas(workload)]));
  if (findings.length || !stateful.length) return [...new Map(findings.map((it) => [it.text, it])).values()];
  const names = someOf(stateful.map(({ after }) => described(after)));
  return [{ checked: `The data of ${names} stays on the same volumes, in the same folders.` }];
};
