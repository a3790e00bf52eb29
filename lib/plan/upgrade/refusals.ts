import { present, someOf } from "@/lib/base/collections";
import { groupOf, isA, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { bytesOf } from "@/lib/kube/quantity";
import { CLAIMS, type Claim, CRDS, type Crd, type Workload } from "@/lib/kube/resources";
import { described } from "../object-outcomes";
import { STORAGE_CLASSES } from "../storage";
import { isWorkloadKind } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { immutableChanges } from "./immutable";
import { objectOf, type Pair } from "./pairs";
import { liveOrStored } from "./removals";
import type { Continued } from "./successors";

/** What the API server or Helm would refuse. An upgrade then stops part of the way, which is never routine. */

type Refusal = Pick<UpgradeFinding, "code" | "text" | "field" | "fix" | "link"> | undefined;

const versionNames = (crd: Crd | undefined) => (crd?.spec?.versions ?? []).map(({ name }) => name);

function immutableField(pair: Pair, { now, remade = [] }: CheckContext): Refusal {
  const isRemade = remade.some((object) => objectKey(object) === objectKey(objectOf(pair)));
  const fields = isRemade ? [] : immutableChanges(pair);
  if (!fields.length || !liveOrStored(now, objectOf(pair))) return undefined;
  return {
    code: "immutable-field",
    text: `${someOf(fields)} of ${described(objectOf(pair))} cannot be changed, so the upgrade fails part of the way.`,
    field: fields[0],
    fix: `Keep the old value. Or delete ${described(objectOf(pair))} by hand, so that Helm makes it anew${isWorkloadKind(objectOf(pair)) ? ": with --cascade=orphan, its pods go on running" : ", once what it holds is saved"}.`,
  };
}

function fixedSize({ before, after }: Pair, context: CheckContext): Refusal {
  if (!before || !after || !isA(after, CLAIMS)) return undefined;
  const sizeOf = (claim: Claim | undefined) => bytesOf(claim?.spec?.resources?.requests?.storage) ?? 0;
  if (sizeOf(after) <= sizeOf(before) || !context.seesCluster()) return undefined;
  const live = context.now.find(CLAIMS, after.metadata);
  const storageClass = context.now.find(STORAGE_CLASSES, { name: live?.spec?.storageClassName });
  if (!storageClass || storageClass.allowVolumeExpansion || sizeOf(after) <= sizeOf(live)) return undefined;
  return {
    code: "immutable-field",
    text: `${described(after)} grows, and ${described(storageClass)} does not allow that, so the upgrade fails part of the way.`,
    field: "spec.resources.requests.storage",
    fix: "Set allowVolumeExpansion on the class if its driver can grow volumes, or keep the old size.",
  };
}

function storedVersion({ before, after }: Pair, { now, outcomes, seesCluster }: CheckContext): Refusal {
  if (!after || !isA(after, CRDS)) return undefined;
  const isDropped = (version: string) => !versionNames(after).includes(version);
  if (before && !versionNames(before as Crd).some(isDropped)) return undefined;
  if (!before && !seesCluster()) return undefined;
  outcomes.search(CRDS);
  const stored = now.find(CRDS, after.metadata)?.status?.storedVersions?.filter(isDropped) ?? [];
  if (!stored.length) return undefined;
  return {
    code: "stored-version",
    text: `CRD ${after.metadata.name} drops ${someOf(stored)}, in which objects are still stored, so the API server refuses it.`,
    field: "spec.versions",
    fix: "Migrate those objects and update the CRD's status.storedVersions first.",
    link: "https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/",
  };
}

function unservedApi(pair: Pair, { upgrade }: CheckContext): Refusal {
  const { capabilities, baseline, reported, rendered } = upgrade;
  // Helm creates these before it looks at the manifest.
  const installedCrds: Crd[] = baseline.record || reported ? [] : rendered.installedCrds;
  const isUnserved = ({ apiVersion, kind }: KubeObject) =>
    capabilities &&
    !capabilities.apiVersions.includes(`${apiVersion}/${kind}`) &&
    !installedCrds.some(({ spec }) => spec?.group === groupOf(apiVersion) && spec.names?.kind === kind);
  const unserved = present([!pair.doubt && pair.after, pair.before]).find(isUnserved);
  if (!unserved) return undefined;
  const where = unserved === pair.after ? "the new version" : "the installed release";
  return {
    code: "unserved-api",
    text: `The cluster does not serve ${unserved.apiVersion} ${unserved.kind}, which ${where} uses for ${unserved.metadata.name}, so Helm refuses the upgrade.`,
    field: "apiVersion",
    fix:
      unserved === pair.after
        ? "Install that API first, or name the bundle that brings it in dependsOn."
        : "Rewrite the release's record with the mapkubeapis plugin of Helm.",
    link: "https://helm.sh/docs/topics/kubernetes_apis/",
  };
}

/** The API server has filled in a live object's defaults, so only what has none is compared. */
function asDeclared({ before, after }: Continued): Pair {
  const { selector, serviceName } = (before as { spec?: Record<string, unknown> }).spec ?? {};
  const spec = { ...(after as Workload).spec, selector, serviceName };
  return { before: after.apiVersion.startsWith("apps/") ? ({ ...after, spec } as KubeObject) : undefined, after };
}

export const checkRefusals: UpgradeCheck = (context) => {
  const { pairs, pairOf, continued, upgrade } = context;
  const adopted = continued.filter(({ after, isRenamed }) => !isRenamed && !pairOf(after)?.before).map(asDeclared);
  const refusalsOf = (pair: Pair, rules: (typeof immutableField)[]) =>
    present(rules.map((rule) => rule(pair, context))).map(
      (refusal): UpgradeFinding => ({ ...refusal, risk: "unknown", object: objectOf(pair) }),
    );
  const findings = [
    ...pairs
      .filter(({ after }) => after || !upgrade.reported)
      .flatMap((pair) => refusalsOf(pair, [immutableField, fixedSize, storedVersion, unservedApi])),
    ...adopted.flatMap((pair) => refusalsOf(pair, [immutableField])),
  ];
  const apis = upgrade.capabilities ? ", and the cluster serves every API that it uses" : "";
  return findings.length ? findings : [{ checked: `It changes no field that the API server keeps fixed${apis}.` }];
};
