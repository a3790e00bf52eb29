import { isRecord, mapValues } from "@/lib/kube/documents";
import { holdsCredential, isCredentialField } from "@/lib/masking/credential-names";
import type { Files } from "@/lib/render/files";
import { isTemplate } from "./file-readers";

const COMPARED_WORD = /\b(?:eq|ne) +[$.][\w.]+ +"([a-zA-Z]+)"/g;

/** The words that templates compare a value with. They are saved in those templates anyway. */
export const choicesIn = (files: Files) =>
  new Set(
    [...files]
      .filter(([name]) => isTemplate(name))
      .flatMap(([, content]) => [...content.toString().matchAll(COMPARED_WORD)].map(([, word]) => word)),
  );

export type Choices = ReturnType<typeof choicesIn>;

/**
 * Charts keep names and switches under keys that merely sound secret, such as `createSecretJob.name` and `certSource`,
 * and would render other objects from their masks. This puts them back into the masked values, through `scrub`.
 */
export function withBranchingValues(
  values: unknown,
  masked: unknown,
  choices: Choices,
  scrub: (text: string) => string,
) {
  if (!isRecord(values) || !isRecord(masked)) return masked;
  return mapValues(masked, (hidden, key): unknown => {
    const value = values[key];
    if (isCredentialField(values, key) || holdsCredential("", values, key) || /^(data|stringData)$/.test(key))
      return hidden;
    if (typeof value !== "string") return withBranchingValues(value, hidden, choices, scrub);
    return key === "name" || choices.has(value) ? scrub(value) : hidden;
  });
}
