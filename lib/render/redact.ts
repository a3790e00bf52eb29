import { messageOf } from "@/lib/kube/errors";
import { scrubber } from "@/lib/masking/secret-values";
import { RenderFailure } from "./limits";

const HIDDEN = "(hidden)";
const LONGEST_QUOTE = 500;
const LONGEST_SEARCHED = 20_000;
/** A shorter word counts only when it is a whole secret. */
const SHORTEST_PIECE = 4;
const WORD = /[\p{L}\p{N}]+/gu;

/** A chart can cut a secret up, or change its case, before an error quotes it. So any word that is part of one goes too. */
function redacted(quote: string, secrets: string[]) {
  const forms = secrets.flatMap((secret) => [secret, Buffer.from(secret).toString("base64")]);
  const pieces = forms.join("\n").toLowerCase();
  const short = secrets.map((secret) => secret.trim()).filter((secret) => secret && secret.length <= SHORTEST_PIECE);
  const shortWords = new Set(short.flatMap((secret) => secret.toLowerCase().match(WORD) ?? []));
  const isPiece = (word: string) => shortWords.has(word) || (word.length >= SHORTEST_PIECE && pieces.includes(word));
  return scrubber(
    secrets,
    () => "\0",
  )(quote.slice(0, LONGEST_SEARCHED))
    .replace(/\/\/[^/@\s]+@/g, "//\0@")
    .replace(/(invalid map key|cannot unmarshal !!\w+) .*/g, "$1")
    .replace(WORD, (word) => (isPiece(word.toLowerCase()) ? "\0" : word))
    .replaceAll("\0", HIDDEN);
}

/** The sentence for the admin. */
export function failureText(error: unknown, secrets: string[]) {
  const { message, quote } =
    error instanceof RenderFailure ? error : new RenderFailure("Rendering failed", messageOf(error));
  const said = redacted(quote, secrets).replace(/[\s\p{Cc}]+/gu, " ");
  const shown = said.length > LONGEST_QUOTE ? `${said.slice(0, 200)} … ${said.slice(200 - LONGEST_QUOTE)}` : said;
  return (shown ? `${message}: ${shown}` : message).replace(/\.?$/, ".");
}
