import { unescape as percentDecoded } from "node:querystring";
import { groupBy, present, unique } from "@/lib/base/collections";
import { wellKnownCredentialsIn } from "./credential-shapes";
import { fixedMask, MASKS, type Mask } from "./mask";

/** Masks secret values inside a text. */

/** Shorter values, such as "true" or "80", occur everywhere, and replacing them would hide nothing. */
export const SHORTEST_SEARCHED = 5;
/** These name keys everywhere, so a mask in their place would tell what it stands for. */
export const NAMES_A_KEY = /^(password|secret|token)$/i;

const BASE64_RUN = /[A-Za-z0-9+/]{8,}={0,2}/g;
/**
 * People type an `@` or a `/` into a password without escaping it, so it ends at the last `@` that no image digest follows.
 * A port with a path and a query, as in `:8080/find?mail=ana@example.com`, is no password.
 */
const URL_PASSWORD =
  /(:\/\/[^/\s:"]{0,200}:)(?!\d{1,5}\/[^\s@?]{0,300}\?\w{1,50}=)((?:(?!:\/\/|<\/)[^\s"]){1,300}|(?:(?!",)[^/@\s]){1,2000})(?=@(?!sha256:))/g;
/** Git hosts take a token as the user: with no password, or with a dummy one. */
const URL_TOKEN = /(https?:\/\/)([\w.~%-]{1,300}(?=@)|[\w~%-]{16,300}(?=:[^/\s@]{0,300}@))/g;
/** Each has the text before a credential, and the credential. secretlint's rules know none of these. */
const AFTER_PREFIX = [
  URL_PASSWORD,
  URL_TOKEN,
  /((?<![\w.-])[\w.-]{1,64}:)((?!\/\/)[^\s"':]{1,300})(?=@(?:tcp|unix)\()/g,
  /(jdbc:oracle:\w{1,10}:[^\s/@]{1,200}\/)([^\s@]{1,300})(?=@)/g,
  /(hooks\.slack\.com\/(?:triggers|workflows)\/|discord(?:app)?\.com\/api\/webhooks\/)([\w/-]{8,300})/g,
];

/** As it is, and as Helm's `urlquery`, `toJson` and `quote` write it. */
function writtenForms(secret: string) {
  const inQuery = new URLSearchParams({ "": secret }).toString().slice(1).replaceAll("*", "%2A").replaceAll("%7E", "~");
  const quoted = JSON.stringify(secret).slice(1, -1);
  const inJson = quoted.replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  return unique([secret, inQuery, inQuery.replaceAll("+", "%20"), quoted, inJson]);
}

export const isWrittenIn = (text: string, secret: string) => writtenForms(secret).some((form) => text.includes(form));

type Range = [from: number, to: number];

/** A namespace can have thousands of Secrets, so the time of a search does not grow with their number. */
function finderOf(secrets: string[]) {
  const byStart = groupBy(secrets, (secret) => secret.slice(0, SHORTEST_SEARCHED));
  return (text: string) => {
    const found: Range[] = [];
    for (let at = 0; byStart.size && at + SHORTEST_SEARCHED <= text.length; at++)
      for (const secret of byStart.get(text.slice(at, at + SHORTEST_SEARCHED)) ?? [])
        if (text.startsWith(secret, at)) found.push([at, at + secret.length]);
    return found;
  };
}

function rangesOf(text: string, values: string[]) {
  const found: Range[] = [];
  for (const value of present(unique(values)))
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) found.push([at, at + value.length]);
  return found;
}

/** Ranges that overlap get one mask. Masking one after the other would leave a part of the second unrecognised. */
function maskedRanges(text: string, ranges: Range[], mask: Mask) {
  const merged: Range[] = [];
  for (const [from, to] of ranges.toSorted(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && from < last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  const parts = merged.map(([from, to], at) => text.slice(merged[at - 1]?.[1], from) + mask(text.slice(from, to)));
  return parts.join("") + text.slice(merged.at(-1)?.[1]);
}

const isMasked = (text: string) => /^["',\s]*$/.test(text.replace(MASKS, "").replaceAll(fixedMask(""), ""));

const shapedIn = (text: string) => wellKnownCredentialsIn(text).filter((value) => !isMasked(value));

const maskedUrls = (text: string, mask: Mask) =>
  /[@/]/.test(text)
    ? AFTER_PREFIX.reduce(
        (rest, pattern) => rest.replace(pattern, (whole, prefix, it) => (isMasked(it) ? whole : prefix + mask(it))),
        text,
      )
    : text;

function urlRanges(text: string) {
  const matches = /[@/]/.test(text) ? AFTER_PREFIX.flatMap((pattern) => [...text.matchAll(pattern)]) : [];
  return matches.flatMap(({ 0: whole, 2: it = "", index }): Range[] =>
    isMasked(it) ? [] : [[index + whole.length - it.length, index + whole.length]],
  );
}

function maskedWithShapes(text: string, known: Range[], mask: Mask) {
  const ranges = [...known, ...rangesOf(text, shapedIn(text)), ...urlRanges(text)];
  // A token in the place of a URL's user may be recognised only once the password is masked.
  return ranges.length ? maskedUrls(maskedRanges(text, ranges, mask), mask) : text;
}

/** The passwords and tokens in a text's URLs, as they are written and as they are meant. */
export function credentialsInUrls(text: string) {
  const found: string[] = [];
  maskedUrls(text, (value) => {
    found.push(String(value), percentDecoded(String(value)));
    return fixedMask(value);
  });
  return unique(found);
}

/** Masks what is a credential by its shape alone. It needs to know nothing, so logs and errors go through it too. */
export const maskedShapes = (text: string) => maskedWithShapes(text, [], fixedMask);

/** The same for each text in a message that is about to be sent as JSON. */
export const maskedShapesIn = <T>(message: T): T =>
  message &&
  JSON.parse(JSON.stringify(message, (_, value) => (typeof value === "string" ? maskedShapes(value) : value)));

/**
 * Gives a function that masks these values wherever a chart has put them in a text, in base64 too, and all known shapes.
 * Its `with` takes further values for one text.
 */
export function textMasker(secrets: string[], mask: Mask = fixedMask) {
  const searched = unique(secrets.map((secret) => secret.trim())).filter(
    (secret) => secret.length >= SHORTEST_SEARCHED && !NAMES_A_KEY.test(secret),
  );
  const secretsIn = finderOf(unique(searched.flatMap(writtenForms)));
  function encodesOne(run: string) {
    const decoded = Buffer.from(run, "base64").toString();
    return secretsIn(decoded).length > 0 || maskedShapes(decoded) !== decoded;
  }
  const encodedIn = (text: string) =>
    [...text.matchAll(BASE64_RUN)].flatMap(({ 0: run, index }): Range[] =>
      encodesOne(run) ? [[index, index + run.length]] : [],
    );
  const masked = (text: string, more: string[]) =>
    maskedWithShapes(text, [...secretsIn(text), ...encodedIn(text), ...rangesOf(text, more)], mask);
  return Object.assign((text: string) => masked(text, []), { with: masked });
}

/**
 * Whether a secret value may also be the name of something, as the user `postgres` is. A mask in that name would give the
 * value away, and would keep a plan from following the name.
 */
export const couldBeName = (value: string) =>
  /^[a-z\d./:_-]+$/.test(value.trim()) && !/^(?=.*\d)[a-z\d]{16,}$/.test(value.trim());
