import { isRecord } from "@/lib/kube/documents";
import { wordsOf } from "./credential-names";
import { NAMES_A_KEY, textMasker } from "./text";

const HIDDEN = "(hidden)";
/** A shorter word counts only when it is a whole secret. */
const SHORTEST_PIECE = 4;
const WORD = /[\p{L}\p{N}]+/gu;

function keysIn(tree: unknown): string[] {
  if (Array.isArray(tree)) return tree.flatMap(keysIn);
  return isRecord(tree) ? Object.entries(tree).flatMap(([key, child]) => [key, ...keysIn(child)]) : [];
}

/**
 * Masks an error of Helm's. A chart can cut a secret up, or change its case, before the error quotes it. So any word that
 * is part of a secret goes too, unless the keys of `values` have it anyway.
 */
export function maskedError(quote: string, secrets: string[], values?: unknown) {
  const forms = secrets.flatMap((secret) => [secret, Buffer.from(secret).toString("base64")]);
  const pieces = forms.join("\n").toLowerCase();
  const short = secrets.map((secret) => secret.trim()).filter((secret) => secret && secret.length <= SHORTEST_PIECE);
  const shortWords = new Set(short.flatMap((secret) => secret.toLowerCase().match(WORD) ?? []));
  const inKeys = new Set(keysIn(values).flatMap((key) => [key.toLowerCase(), ...wordsOf(key)]));
  const isPiece = (word: string) =>
    shortWords.has(word) ||
    (word.length >= SHORTEST_PIECE && pieces.includes(word) && !inKeys.has(word) && !NAMES_A_KEY.test(word));
  const masked = textMasker(secrets, () => "\0");
  return masked(quote)
    .replace(/\/\/[^/@\s]+@/g, "//\0@")
    .replace(/(invalid map key|cannot unmarshal !!\w+) .*/g, "$1")
    .replace(WORD, (word) => (isPiece(word.toLowerCase()) ? "\0" : word))
    .replaceAll("\0", HIDDEN);
}
