import { present } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { Bundle, BundleDeployment, BundleFile, DeploymentOptions } from "@/lib/fleet/types";
import { idOf, type KubeObject } from "@/lib/kube/object";
import { secretLeaves } from "@/lib/masking/secret-values";
import { sha256 } from "@/lib/render/fetch/digest";
import { contentOf } from "@/lib/render/fetch/saved";
import type { Files } from "@/lib/render/files";
import { optionsCopyIn, optionsKeyOf, packedOptions } from "../upgrade/applied-copies";
import { maskedFiles, openedFiles } from "./mask-files";
import type { AppliedVersion } from "./read-applied";
import { type BundleParts, type BundleVersion, contentNameOf, targetOptions } from "./read-bundle";
import type { SnapshotMasker } from "./snapshot-masker";
import { maskedValues, valuesHash, valuesOf } from "./values-secrets";

/** The Bundle and its newest Content hold the same files, and opening and masking them takes a while. */
function oncePerFiles<T>(work: (files: BundleFile[]) => T) {
  const results = new Map<string, T>();
  return (files: BundleFile[]) => {
    const key = sha256(
      JSON.stringify(files.map(({ name, content, encoding }) => [name, content || "", encoding || ""])),
    );
    if (!results.has(key)) results.set(key, work(files));
    return results.get(key) as T;
  };
}

function helmValuesOf({ bundle, deployments, valuesSecrets, applied }: BundleParts) {
  const options = [
    ...targetOptions(bundle),
    ...applied.map(({ options }) => options),
    ...deployments.flatMap(({ spec }) => [spec?.options, spec?.stagedOptions]),
  ];
  return [...options.map((each) => each?.helm?.values), ...valuesSecrets.flatMap(valuesOf)];
}

const secretsOf = (parts: BundleParts, masker: SnapshotMasker) => [
  ...secretLeaves(helmValuesOf(parts), false),
  ...parts.applied.flatMap(({ secrets }) => secrets),
  ...parts.copied.flatMap((object) => masker.valuesKeys.secretsIn(object)),
];

/** `rendered` has the secret values that its trials showed. */
export function maskedBundle(parts: BundleParts, rendered: string[], snapshotMasker: SnapshotMasker) {
  const { id, versions, valuesSecrets, copied } = parts;
  const name = id.slice(id.indexOf("/") + 1);
  const problems = [...parts.problems];
  const opened = oncePerFiles((files): Files | undefined => {
    try {
      return openedFiles(files);
    } catch (error) {
      return void problems.push(messageOf(error));
    }
  });
  const allFiles = new Set(present([parts.files, ...versions.map(({ files }) => files)]).map(opened));
  const inFiles = present([...allFiles]).flatMap((files) => maskedFiles(files, snapshotMasker.maskerFor([])).found);
  const masker = snapshotMasker.ofBundle(name, [...rendered, ...secretsOf(parts, snapshotMasker), ...inFiles]);
  const masked = oncePerFiles((encoded) => {
    const files = opened(encoded);
    return files && maskedFiles(files, masker).files;
  });
  const saved = <T extends KubeObject>(object: T) => snapshotMasker.managementObject(object, masker);

  const secrets = new Map(
    valuesSecrets.map((secret) => [
      idOf(secret),
      { before: secret.data, ...saved(secret), data: maskedValues(secret, masker) },
    ]),
  );
  /** A hash that did not fit its Secret is masked, and fits no better. */
  function withHash<T extends Bundle | BundleDeployment>(owner: T): T {
    const secret = secrets.get(idOf(owner));
    const result = saved(owner);
    if (!secret || owner.spec?.valuesHash !== valuesHash(owner, secret.before)) return result;
    return { ...result, spec: { ...result.spec, valuesHash: valuesHash(owner, secret.data) } };
  }

  const savedOptions = (deployment: BundleDeployment, options: DeploymentOptions | undefined) =>
    saved<BundleDeployment>({ ...deployment, spec: { options } }).spec?.options ?? {};

  function copyFor({ deployment, options }: AppliedVersion) {
    const key = optionsKeyOf(deployment, deployment.status?.appliedDeploymentID ?? "");
    return optionsCopyIn(deployment.metadata.namespace, { [key]: packedOptions(savedOptions(deployment, options)) });
  }

  function contentFor({ deployment, wanted, files, notes }: BundleVersion) {
    const options = savedOptions(deployment, wanted?.options);
    const contentName = contentNameOf({ deployment, wanted: wanted && { ...wanted, options } });
    const resources = files && masked(files);
    return contentOf(contentName, resources && { files: resources, notes });
  }

  const bundle = parts.bundle && withHash(parts.bundle);
  return {
    id,
    known: masker.known,
    bundle: bundle && { ...bundle, spec: { ...bundle.spec, resources: parts.files && masked(parts.files) } },
    contents: versions.map(contentFor),
    copies: parts.applied.map(copyFor),
    others: [
      ...parts.deployments.map(withHash),
      ...[...secrets.values()].map(({ before: _, ...secret }) => secret),
      ...copied.map((object) => masker.object(object)),
    ],
    problems,
  };
}

export type MaskedBundle = ReturnType<typeof maskedBundle>;

/** With no rendering, nothing shows which values the chart puts into a Secret, or that masks leave its plans as they are. */
export function maskedUnrendered(parts: BundleParts, reason: string, masker: SnapshotMasker) {
  const versions = parts.versions.map((version) => ({ ...version, files: undefined }));
  const bare = { ...parts, files: undefined, versions, applied: [], copied: [], problems: [...parts.problems, reason] };
  return maskedBundle(bare, secretLeaves(helmValuesOf(parts), true), masker);
}
