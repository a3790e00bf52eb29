import { maskedAssignments } from "./assigned-credentials";
import { isErrorWord } from "./error-words";
import { MASKS } from "./mask";
import { textMasker } from "./text";

/**
 * Masks the messages of Helm, an agent, a kubelet or a controller. They can quote any value, and Holdfast often cannot know
 * which are secret: it has no route, or the value has changed since. So only what is known to be public is shown, unless
 * the caller knows every secret that the message could have.
 */

const HIDDEN = "(hidden)";
const GONE = "\0";
const LONGEST_SEARCHED = 20_000;
const LONGEST_SHOWN = 2_000;
const SHORTEST_PIECE = 4;

export interface MessageContext {
  /** Names and other texts that the reader may see anyway, in lower case. */
  publicWords?: ReadonlySet<string>;
  /** Are masked, also where they are made of public words. */
  secrets?: string[];
  /** Set when the message can have no secret but those, so that any other word is shown. */
  knowsAll?: boolean;
}

const NAME = "[a-z\\d][a-z\\d.-]{0,252}";
const KIND = String.raw`\b(?:[A-Z][A-Za-z]+(?:\.[a-z\d.]+)?|secrets?|configmaps?|namespaces?|pods?|serviceaccounts?|persistentvolumeclaims?|[a-z]+\.[a-z\d.]+)`;

/** Where these programs put the name of an object, a field or a file, and never a value. */
const PLACES_OF_NAMES = new RegExp(
  [
    `${KIND} "${NAME}"(?= (?:is invalid|is forbidden|not found|already exists|in namespace|with kind))`,
    String.raw`\b(?:cannot patch|admission webhook|calling webhook|in namespace|for volume|for name:|namespace:) "${NAME}"`,
    String.raw`\b(?:for object|resource) (?:[A-Z][A-Za-z]+/)?(?:${NAME})?/${NAME}(?= )`,
    String.raw`\b(?:for kind "|with kind |Kind=)[A-Z][A-Za-z]{1,60}\b"?`,
    String.raw`\b(?:in version "(?:[a-z\d.-]+/)?v\d\w{0,8}"|[a-z\d.-]+/v\d\w{0,8}(?=, Kind=))`,
    String.raw`\b(?:unknown field|function|no entry for key) "[A-Za-z][\w.[\]]{0,200}"`,
    String.raw`(?<=^|[\s("])[("]?[\w.-]{1,80}/(?:charts/[\w.-]{1,80}/){0,5}templates/[\w./-]{1,200}\.(?:ya?ml|tpl|txt|json)(?::\d+){0,2}[)"]?`,
    String.raw`<\$?\.(?:Values|Cluster[A-Za-z]+)(?:\.\w+){0,20}>`,
  ].join("|"),
  "g",
);

/** A text in quotes is shown or hidden whole, as is a run without a space. */
const RUN = /"(?:[^"\\]|\\.)*"\S*|\S+/g;
const WORD = /[\p{L}\p{N}]+(?:['_-][\p{L}\p{N}]+)*/gu;
const AROUND = /^([(["'`<]*)(.*?)([)\]"'`>:,.;!?]*)$/s;
const SMALL_NUMBER = /^(v?\d{1,4}([kmgt]i?|m?s|h|m\d{1,2}s)?|v\d(alpha|beta)\d)$/i;
const MOST_DIGITS = 6;

/** For `publicWords`: each text whole, and its words. */
export const publicWordsIn = (texts: (string | undefined)[]) =>
  new Set(texts.flatMap((text = "") => [text.toLowerCase(), ...(text.toLowerCase().match(WORD) ?? [])]));

function isPublic(text: string, publicWords: ReadonlySet<string> | undefined) {
  const isListed = (word: string) => isErrorWord(word.toLowerCase()) || publicWords?.has(word.toLowerCase());
  if (isListed(text)) return true;
  const words = text.match(WORD) ?? [];
  // Such as `imagePullPolicy`. One with "secret" in it may well be somebody's password.
  const isField = (word: string) =>
    /^[A-Za-z]+$/.test(word) &&
    (words.length > 1 || !/secret|token/i.test(word)) &&
    (word.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).every((part) => part.length > 1 && isListed(part));
  const unlisted = words.filter((word) => !isListed(word) && !isField(word));
  // Such as `>=`.
  const isSign = !words.length && text.length <= 2;
  return (
    (isSign || !/[^\p{L}\p{N}\s"'\\.,:;/=()[\]{}<>…_*\0-]/u.test(text)) &&
    unlisted.every((word) => SMALL_NUMBER.test(word)) &&
    unlisted.join("").replace(/\D/g, "").length <= MOST_DIGITS
  );
}

/** Gives the function that masks a message. */
export function messageMasker({ publicWords, secrets = [], knowsAll }: MessageContext = {}) {
  const withoutSecrets = textMasker(secrets, () => GONE);
  // A chart can cut a secret up, or change its case, before an error quotes it.
  const forms = secrets.flatMap((secret) => [secret, Buffer.from(secret).toString("base64")]);
  const pieces = forms.join("\n").toLowerCase();
  const short = new Set(secrets.map((secret) => secret.trim().toLowerCase()));
  const isPiece = (word: string) =>
    !isPublic(word, publicWords) &&
    (short.has(word.toLowerCase()) || (word.length >= SHORTEST_PIECE && pieces.includes(word.toLowerCase())));

  function maskedRun(run: string) {
    const [, before = "", text = "", after = ""] = run.match(AROUND) ?? [];
    const isPhrase = text.includes(" ") && !publicWords?.has(text.toLowerCase());
    return !isPhrase && isPublic(text, publicWords) ? run : before + GONE + after;
  }

  function onlyPublic(text: string) {
    const names = text.match(PLACES_OF_NAMES) ?? [];
    return text
      .split(PLACES_OF_NAMES)
      .map((between, at) => between.replace(RUN, maskedRun) + (names[at] ?? ""))
      .join("");
  }

  return (message: string) => {
    // The end of a long message could be half a secret.
    const searched =
      message.length > LONGEST_SEARCHED ? message.slice(0, LONGEST_SEARCHED).replace(/\S*$/, "…") : message;
    const known = maskedAssignments(withoutSecrets(searched.replaceAll(GONE, " ")), () => GONE)
      // An error can quote a whole object, which may be a Secret that no release has stored yet.
      .replace(/(\{(?!\})|map\[)[\s\S]*([}\]]|…$)/, "{…}")
      .replace(MASKS, GONE)
      .replaceAll(HIDDEN, GONE)
      .replace(/(?!\0)[\s\p{Cc}]/gu, " ")
      .replace(/ +/g, " ")
      .trim();
    const masked = knowsAll
      ? known.replace(/[\p{L}\p{N}]+/gu, (word) => (isPiece(word) ? GONE : word))
      : onlyPublic(known);
    const shown = masked.replace(/\0([ -]?\0)*/g, HIDDEN);
    return shown.length > LONGEST_SHOWN ? `${shown.slice(0, 600)} … ${shown.slice(600 - LONGEST_SHOWN)}` : shown;
  };
}

/** Whether masking has left nothing of a message. */
export const isAllHidden = (masked: string) => !/[\p{L}\p{N}]/u.test(masked.replaceAll(HIDDEN, ""));
