import { BUNDLES, type Bundle, type BundleDeployment } from "@/lib/fleet/types";
import { mapValues } from "@/lib/kube/documents";
import { isA, type Secret } from "@/lib/kube/object";
import { sha256 } from "@/lib/render/fetch/digest";
import type { ObjectMasker } from "./mask-objects";

const textOf = (base64: unknown) => Buffer.from(String(base64 ?? ""), "base64").toString();

function valuesIn(base64: unknown): unknown {
  try {
    return JSON.parse(textOf(base64));
  } catch {
    return undefined;
  }
}

export const valuesOf = ({ data }: Secret) => Object.values(data ?? {}).map(valuesIn);

/** The data of a Secret in which Fleet keeps Helm values, each key as JSON. */
export const maskedValues = ({ data }: Secret, masker: ObjectMasker) =>
  mapValues(data ?? {}, (stored) => {
    const values = valuesIn(stored);
    const text = values === undefined ? masker.mask(textOf(stored)) : JSON.stringify(masker.values(values));
    return stored && Buffer.from(text).toString("base64");
  }) as Secret["data"];

/** The `spec.valuesHash` that Fleet gives the owner of this data. */
export function valuesHash(owner: Bundle | BundleDeployment, data: Secret["data"] = {}) {
  if (isA(owner, BUNDLES)) return sha256(JSON.stringify(data, Object.keys(data).sort()));
  return sha256(textOf(data.values) + textOf(data.stagedValues));
}
