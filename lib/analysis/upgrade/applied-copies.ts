import { createHash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import { withoutKeep } from "@/lib/fleet/progress";
import { type BundleDeployment, CONTENTS, type Content, type DeploymentOptions } from "@/lib/fleet/types";
import { unpackJson } from "@/lib/helm/packed-json";
import { isRecord } from "@/lib/kube/documents";
import type { Secret } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { LARGEST_CONTENT_MIB } from "@/lib/plan/content";
import { digest } from "@/lib/plan/coverage";

/**
 * The form of the gate's copies of deployed versions. Each is of the kind, and in the namespace, in which Fleet keeps
 * the original, so that RBAC lets nobody else read it.
 */

/** On every copy. The gate's webhook lets no bundle write a Secret that has it. */
export const COPY_LABEL = "holdfast.internal/copy";
const LABELS = { [COPY_LABEL]: "true" };

/** One Secret for each cluster, so that the gate's right to write Secrets can be limited to this name. */
export const OPTIONS_COPY = "holdfast-applied-options";
const LARGEST_OPTIONS_MIB = 4;

/** A deployment ID names the Content, and then a hash of the options with their values. */
export function partsOfId(id: string | undefined) {
  const [content = "", options = ""] = withoutKeep(id).split(":");
  return { content, options };
}

export const contentCopyName = (content: string) => `holdfast-${content}`;

export const contentCopyOf = ({ metadata, content }: Content): Content => ({
  apiVersion: CONTENTS.apiVersion,
  kind: CONTENTS.kind,
  metadata: { name: contentCopyName(metadata.name), labels: LABELS },
  content,
});

/** Fleet names a Content after the hash of its files, so a copy proves itself, whoever wrote it. */
export function isCopyOf(name: string, { content = "" }: Content) {
  try {
    const json = gunzipSync(Buffer.from(content, "base64"), { maxOutputLength: LARGEST_CONTENT_MIB * 2 ** 20 });
    return `s-${createHash("sha256").update(json).digest("hex")}`.slice(0, 63) === name;
  } catch {
    return false;
  }
}

export const optionsKeyOf = ({ metadata }: BundleDeployment, id: string) => digest([metadata.uid, withoutKeep(id)]);

export const packedOptions = (options: DeploymentOptions) => gzipSync(JSON.stringify(options)).toString("base64");

export const optionsCopyIn = (namespace: string | undefined, data: Secret["data"]): Secret => ({
  apiVersion: SECRETS.apiVersion,
  kind: SECRETS.kind,
  metadata: { namespace, name: OPTIONS_COPY, labels: LABELS },
  data,
});

/** Anyone could have written a Secret without the label. */
export const isGatesCopy = (secret: Secret | undefined): secret is Secret =>
  secret?.metadata.labels?.[COPY_LABEL] === LABELS[COPY_LABEL];

/** With their Helm values. */
export function optionsIn(secret: Secret | undefined, key: string): DeploymentOptions | undefined {
  const packed = isGatesCopy(secret) && secret.data?.[key];
  const options = packed && unpackJson(Buffer.from(packed, "base64"), LARGEST_OPTIONS_MIB).value;
  return isRecord(options) ? options : undefined;
}
