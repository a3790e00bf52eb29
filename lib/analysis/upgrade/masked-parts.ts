import type { Sides } from "@/lib/drift/comparison";
import type { Located } from "@/lib/drift/types";
import { maskedValueSides } from "@/lib/drift/values/sides";
import { fixedMask } from "@/lib/masking/mask";
import { Masker, withProposedMasked } from "@/lib/masking/masker";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import { secretLeaves } from "@/lib/masking/secret-values";
import { textMasker } from "@/lib/masking/text";
import { type PartVersions, VALUES_PART } from "./parts";

/**
 * A mask tells that a text is a secret value, and an untrusted chart could list its guesses. So a namespace's other Secrets
 * are masked only in the forms in which the deployed side has them.
 */
function asFarAsDeployed(secrets: ReleaseSecrets, deployed: unknown): ReleaseSecrets {
  if (!secrets.inNamespace?.length) return secrets;
  const inNamespace: string[] = [];
  const collect = textMasker(secrets.inNamespace, (found) => {
    inNamespace.push(String(found));
    return fixedMask(found);
  });
  for (const text of secretLeaves(deployed, true)) collect(text);
  return { ...secrets, inNamespace };
}

function maskedByTrusted(versions: PartVersions, part: string) {
  const { labels, values, objects, proposed } = versions;
  const deployed = part === VALUES_PART ? values.before : objects.get(part)?.before;
  const allSecrets = versions.allSecrets.map((it) => (proposed ? asFarAsDeployed(it, deployed) : it));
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
  const { before, after, differences } = object;
  const [left, right] = new Masker(allSecrets).objects(before, after, differences, proposed && [before]);
  return { left, right, differences };
}

/** One changed object or hook of an upgrade, or its values, as it may be shown. Nothing if the upgrade has no such part. */
export function maskedPart(versions: PartVersions, part: string): (Sides & { differences: Located[] }) | undefined {
  const masked = maskedByTrusted(versions, part);
  if (!masked || !versions.proposed?.length) return masked;
  const [left, right] = withProposedMasked([masked.left, masked.right], versions.proposed);
  return { ...masked, left, right };
}
