import type { Sides } from "@/lib/drift/comparison";
import type { Located } from "@/lib/drift/types";
import { maskedValueSides } from "@/lib/drift/values/sides";
import { Masker } from "@/lib/masking/masker";
import { type PartVersions, VALUES_PART } from "./parts";

/** One changed object or hook of an upgrade, or its values, as it may be shown. Nothing if the upgrade has no such part. */
export function maskedPart(
  { labels, allSecrets, values, objects }: PartVersions,
  part: string,
): (Sides & { differences: Located[] }) | undefined {
  if (part === VALUES_PART) {
    const releaseSecrets = {
      paths: allSecrets.flatMap(({ paths }) => paths),
      fromSecrets: allSecrets.flatMap(({ fromSecrets }) => fromSecrets),
      credentials: allSecrets.flatMap(({ credentials }) => credentials),
      inNamespace: allSecrets.flatMap(({ inNamespace = [] }) => inNamespace),
    };
    return maskedValueSides(
      { ...values.before, releaseSecrets, label: labels.before },
      { ...values.after, releaseSecrets, label: labels.after },
    );
  }
  const object = objects.get(part);
  if (!object) return undefined;
  const [left, right] = new Masker(allSecrets).objects(object.before, object.after, object.differences);
  return { left, right, differences: object.differences };
}
