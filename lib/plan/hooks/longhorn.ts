import { counted } from "@/lib/base/collections";
import { imageVersion, isWithin } from "@/lib/fleet/version";
import { type KubeObject, resource } from "@/lib/kube/object";
import { VOLUMES } from "@/lib/kube/resources";
import { destroyOnLonghorn } from "../cascade";
import type { ObjectOutcomes } from "../object-outcomes";
import {
  CSI_DRIVERS,
  claimOfVolume,
  LONGHORN_DRIVER,
  LONGHORN_VOLUMES,
  STORAGE_CLASSES,
  volumesOfDriver,
} from "../storage";
import { commandsOf, containersOf } from "../workloads";
import type { HookEffect, Recipe } from "./recipe";

const FLAG = "deleting-confirmation-flag";
const SETTINGS = resource<KubeObject & { value?: string }>("longhorn.io/v1beta2", "Setting", "settings");
const REASON = "Longhorn's uninstall hook deletes it";

const UNSEEN: HookEffect = {
  effect: `Longhorn's uninstaller. It deletes every Longhorn volume, attached or not, and the storage driver. From v1.4 it fails instead while the setting ${FLAG} is false.`,
  unseenLoss:
    "Longhorn's uninstall hook deletes every Longhorn volume on the cluster, with its claim. They cannot be listed, and no setting that would stop it can be read.",
};

function spare(outcomes: ObjectOutcomes): HookEffect {
  const volumes = volumesOfDriver(outcomes.index, LONGHORN_DRIVER);
  const reason = `It stays only while Longhorn's ${FLAG} is false`;
  for (const volume of volumes) {
    const claim = claimOfVolume(outcomes.index, volume);
    outcomes.mark(volume, "kept", reason);
    if (claim) outcomes.mark(claim, "kept", reason, volume);
  }
  return {
    effect: `Longhorn's uninstaller. It fails while the setting ${FLAG} is false, which leaves the release stuck in "uninstalling".`,
    unknown: `Fleet retries a failed uninstall. If anyone sets ${FLAG} to true, the next try destroys ${counted(volumes.length, "volume")} without asking.`,
    sparedDrivers: [LONGHORN_DRIVER],
  };
}

/** From `controller/uninstall_controller.go` and `volume_controller.go` of longhorn/longhorn-manager. */
export const longhornUninstall: Recipe = ({ outcomes, hook }) => {
  const images = containersOf(hook).map(({ image }) => image ?? "");
  const position = commandsOf(hook).findIndex(
    (command, at) => /\buninstall\b/.test(command) && `${images[at]} ${command}`.includes("longhorn-manager"),
  );
  if (position < 0) return undefined;

  const { index } = outcomes;
  const checksFlag = isWithin(imageVersion(images[position]), ">=1.4.0");
  const flag = index.find(SETTINGS, { namespace: hook.metadata.namespace, name: FLAG });
  if (checksFlag && flag?.value === "false") return spare(outcomes);
  if (index.inventory.isFromManifests) return UNSEEN;

  const backing = new Map(index.all(LONGHORN_VOLUMES).map((volume) => [volume.metadata.name, volume]));
  for (const volume of backing.values()) outcomes.mark(volume, "destroyed", REASON);
  for (const volume of outcomes.search(VOLUMES).filter(({ spec }) => spec?.csi?.driver === LONGHORN_DRIVER)) {
    destroyOnLonghorn(outcomes, volume, backing.get(volume.spec?.csi?.volumeHandle ?? ""));
  }
  for (const kind of ["Snapshot", "Engine", "Replica", "BackingImage"]) {
    for (const object of index.all({ ...LONGHORN_VOLUMES, kind })) outcomes.mark(object, "destroyed", REASON);
  }
  for (const object of [
    ...["BackupTarget", "RecurringJob", "Node"].flatMap((kind) => index.all({ ...LONGHORN_VOLUMES, kind })),
    index.find(CSI_DRIVERS, { name: LONGHORN_DRIVER }),
    index.find(STORAGE_CLASSES, { name: "longhorn" }),
  ]) {
    if (object) outcomes.remove(object, REASON);
  }
  return {
    effect:
      "Longhorn's uninstaller. It deletes every Longhorn volume, attached or not, its backing images, backup targets and recurring jobs, and the storage driver. Remote backups stay.",
  };
};
