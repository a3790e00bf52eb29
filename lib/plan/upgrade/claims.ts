import { present } from "@/lib/base/collections";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CLAIMS, type Workload } from "@/lib/kube/resources";
import { mountsOf } from "../mounts";
import { described } from "../object-outcomes";
import { podSpecPath } from "../references/of-pods";
import { podSpecOf } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";

/** Claims that give way to empty ones, where no mount shows it. */

const hasClaimTemplates = (object: KubeObject) => Boolean((object as Workload).spec?.volumeClaimTemplates?.length);

const isStorage = (object: KubeObject) => isA(object, CLAIMS) || hasClaimTemplates(object);

const claimVolumesOf = (workload: KubeObject) =>
  (podSpecOf(workload).volumes ?? []).flatMap(({ name, persistentVolumeClaim }) =>
    persistentVolumeClaim ? [{ name, claim: persistentVolumeClaim.claimName }] : [],
  );

/** A claim that is a block device, or is only for an init container. */
const replacedVolumes: UpgradeCheck = ({ continued }) =>
  continued.flatMap(({ before, after }) =>
    claimVolumesOf(before).flatMap(({ name, claim }): UpgradeFinding[] => {
      const next = podSpecOf(after).volumes?.find((volume) => volume.name === name);
      const isKept = claimVolumesOf(after).some((volume) => volume.claim === claim);
      if (!next || isKept || mountsOf(before).some((mount) => mount.claim === claim)) return [];
      const text = `${described(after)} leaves the claim ${claim} for ${next.persistentVolumeClaim?.claimName ?? "a volume that starts empty"}.`;
      const fix = `Keep it on the claim ${claim}, or copy the data over first.`;
      return [
        { code: "claim-replaced", risk: "outage", object: after, field: `${podSpecPath(after)}.volumes`, text, fix },
      ];
    }),
  );

export const usesClaims = (workload: KubeObject) => hasClaimTemplates(workload) || claimVolumesOf(workload).length > 0;

/** The workloads that are new, and write to a claim which is not the release's. */
export const othersClaimsMounted = ({ pairs, pairOf, continued }: CheckContext) =>
  present(pairs.map(({ after }) => after))
    .filter((workload) => !continued.some(({ after }) => after === workload))
    .flatMap((workload) => {
      const { namespace } = workload.metadata;
      const isOthers = (name: string | undefined) => name && !pairOf({ ...CLAIMS, metadata: { namespace, name } });
      return mountsOf(workload)
        .filter(({ claim, readOnly }) => !readOnly && isOthers(claim))
        .map((mount) => ({ workload, mount }));
    });

const unseenClaims: UpgradeCheck = (context) => {
  const mounted = othersClaimsMounted(context).filter(({ workload }) => !workload.kind.endsWith("Job"));
  return (mounted.length && !context.seesCluster() ? mounted : []).map(({ workload, mount }) => ({
    code: "may-be-used",
    risk: "unknown",
    object: workload,
    field: mount.field,
    text: `The new ${described(workload)} writes to ${mount.storage}, which is not the release's. What else uses it could not be seen.`,
    fix: "Look at that claim on the cluster itself.",
  }));
};

const renamedStorage: UpgradeCheck = ({ now, pairs, continued }) => {
  const fresh = present(pairs.map(({ before, after }) => !before && after)).filter(
    (object) =>
      isStorage(object) && !now.find(object, object.metadata) && !(isA(object, CLAIMS) && object.spec?.volumeName),
  );
  const isLeftByWorkload = (object: KubeObject) =>
    continued.some(({ before }) =>
      before === object
        ? mountsOf(before).length > 0
        : claimVolumesOf(before).some(({ claim }) => claim === object.metadata.name),
    );
  return present(pairs.map(({ before, after }) => !after && before))
    .filter((object) => isStorage(object) && !isLeftByWorkload(object))
    .flatMap((object): UpgradeFinding[] => {
      const successor = fresh.find(({ metadata }) => metadata.namespace === object.metadata.namespace);
      if (!successor) return [];
      const text = `${described(object)} goes, and the storage of the new ${described(successor)} starts empty.`;
      const fix = `Keep the name ${object.metadata.name}, or move the data to the new claims first.`;
      return [{ code: "claim-replaced", risk: "outage", object, field: "metadata.name", text, fix }];
    });
};

const remadeClaims: UpgradeCheck = ({ outcomes, hooks }) =>
  present(hooks.map(({ object }) => isA(object, CLAIMS) && outcomes.index.find(CLAIMS, object.metadata)))
    .filter((claim) => outcomes.goes(claim))
    .map((claim) => ({
      code: "claim-replaced",
      risk: "outage",
      object: claim,
      field: "metadata.annotations",
      text: `${described(claim)} is a hook, so each upgrade replaces it with an empty one.`,
      fix: "Take the annotation helm.sh/hook off the claim.",
    }));

export const checkClaims: UpgradeCheck = (context) =>
  [replacedVolumes, unseenClaims, renamedStorage, remadeClaims].flatMap((check) => check(context));
