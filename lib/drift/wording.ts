import { counted, present, someOf } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { childOf, keysOf, valueAt } from "@/lib/kube/pointer";
import { fixedMask, MASKS } from "@/lib/masking/mask";
import { evidentKeys, isShuffled, partnersOf, sideAt } from "./list-keys";
import type { Located } from "./types";

/** Says a difference as a person would. The words quote names and values, so all that is given here must be masked. */

export interface MaskedSides {
  desired?: unknown;
  /** Absent when the live object is not known. */
  live?: unknown;
  /** Helm values, whose keys mean whatever the chart wants. */
  areValues?: boolean;
}

type Place = Pick<Located, "desiredPath" | "livePath"> & Partial<Pick<Located, "verdict">>;

const ITEM_NOUNS = new Map([
  ["containers", "container"],
  ["initContainers", "init container"],
  ["ephemeralContainers", "ephemeral container"],
  ["env", "env"],
  ["ports", "port"],
  ["volumes", "volume"],
  ["volumeMounts", "mount"],
  ["volumeDevices", "device"],
  ["imagePullSecrets", "image pull secret"],
  ["hostAliases", "host alias"],
  ["webhooks", "webhook"],
]);
const METADATA_NOUNS = new Map([
  ["labels", "label"],
  ["annotations", "annotation"],
]);
const DATA = ["data", "stringData", "binaryData"];
const LONGEST_VALUE = 60;
const LEAD_IN = 20;

/** As in `ingress.annotations["kubernetes.io/tls-acme"]`. */
const dotted = (fields: string, key: string) =>
  /^[\w$-]+$/.test(key) ? `${fields}${fields && "."}${key}` : `${fields}[${JSON.stringify(key)}]`;

/** A mask differs from cluster to cluster and from process to process, and tells a reader nothing. */
const plain = (text: string) => text.replace(MASKS, fixedMask(""));

const oneLine = (name: string) => (/\p{C}/u.test(name) ? JSON.stringify(name) : name);

function nameOfItem(listName: string, items: unknown[], item: unknown) {
  const [key, second] = evidentKeys(listName, items) ?? [];
  if (!key || item === undefined) return undefined;
  const protocol = second === "protocol" ? childOf(item, second) : undefined;
  return `${oneLine(plain(String(childOf(item, key))))}${protocol && protocol !== "TCP" ? `/${protocol}` : ""}`;
}

/** One key of a path. `item` is set in a list: the item's name, or else its place. */
interface Step {
  key: string;
  item?: string;
  noun?: string;
}

function stepsOf(keys: string[], object: unknown): Step[] {
  let value = object;
  return keys.map((key, depth) => {
    const [parent, listName = ""] = [value, keys[depth - 1]];
    value = childOf(parent, key);
    if (!Array.isArray(parent)) return { key };
    const name = nameOfItem(listName, parent, value);
    return { key, item: name ?? key.replace("-", ""), noun: name && ITEM_NOUNS.get(listName) };
  });
}

const fieldsText = (steps: Step[]) =>
  steps.reduce((fields, { key, item }) => (item === undefined ? dotted(fields, key) : `${fields}[${item}]`), "");

/** Innermost first. */
function partsOf(steps: Step[]): string[] {
  const at = steps.findLastIndex(({ noun }) => noun);
  const [thing, rest] = [steps[at], steps.slice(at + 1)];
  const fields = fieldsText(rest);
  if (thing) {
    const isItsValue = thing.noun === "env" && fields === "value";
    return [isItsValue ? "" : fields, `${thing.noun} ${thing.item}`, ...partsOf(steps.slice(0, at - 1))];
  }
  const [first, second, third] = steps.map(({ key }) => key);
  const noun = first === "metadata" && steps.length === 3 && METADATA_NOUNS.get(second ?? "");
  return [noun ? `${noun} ${third}` : fields];
}

const WORKLOADS = /^(Deployment|StatefulSet|DaemonSet|ReplicaSet|ReplicationController|Job|CronJob)$/;
const TEMPLATE = /^\/spec(\/jobTemplate\/spec\/template|\/jobTemplate|\/template)(?=\/)/;

/** Fleet's patch has no kind. */
const hasPods = (object: unknown) =>
  WORKLOADS.test(String(childOf(object, "kind"))) ||
  ["/spec", "/spec/jobTemplate/spec"].some((spec) => valueAt(object, `${spec}/template/spec/containers`));

/** Such as "image of container api", "key app.conf" or "label team". `object` has the list items that `path` leads through. */
export function placeText(path: string, object: unknown, { areValues }: Pick<MaskedSides, "areValues"> = {}): string {
  const steps = stepsOf(keysOf(path), object);
  if (areValues) return fieldsText(steps) || "all values";
  const [first, second] = steps;
  if (!first) return "the whole object";
  if (second && steps.length === 2 && DATA.includes(first.key) && second.item === undefined) return `key ${second.key}`;
  const template = (hasPods(object) && TEMPLATE.exec(path)?.[0]) || "";
  const inside = steps.slice(keysOf(template).length);
  const parts = partsOf(inside.length > 1 && inside[0]?.key === "spec" ? inside.slice(1) : inside);
  const owner = template.endsWith("/template") ? "the pods" : "the jobs";
  return present([...parts, template && parts.length === 1 && owner]).join(" of ");
}

const valuesAt = ({ desiredPath, livePath }: Place, { desired, live }: MaskedSides) => [
  valueAt(desired, desiredPath),
  livePath === undefined ? undefined : valueAt(live, livePath),
];

/** The place of a difference, named by the side that has a value there. */
export const placeOf = (difference: Place, sides: MaskedSides) => placeText(...sideAt(difference, sides), sides);

/** Text needs quotes where it could be taken for something else, or would not be seen. */
const isBare = (text: string) => /^[^\s"[{](.*\S)?$/.test(text) && !/[\p{C}→]/u.test(text);

function valueText(value: unknown, { from = 0, quoted = false } = {}) {
  const isText = typeof value === "string";
  const whole = plain(isText ? value : JSON.stringify(value));
  const part = whole.slice(from, from + LONGEST_VALUE);
  const needsQuotes = isText && (quoted || !isBare(part.replace(fixedMask(""), "masked")));
  return `${from ? "…" : ""}${needsQuotes ? JSON.stringify(part) : part}${from + LONGEST_VALUE < whole.length ? "…" : ""}`;
}

function sharedStart(a: ArrayLike<string>, b: ArrayLike<string>) {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return same;
}

/** Two long values are shown from just before the place where they part. */
function arrowText(before: unknown, after: unknown) {
  const [a = "", b = ""] = [before, after].map((side) => plain(typeof side === "string" ? side : JSON.stringify(side)));
  const quoted = typeof before !== typeof after;
  if (a === b && !quoted) return "a secret value changed";
  const from = Math.max(a.length, b.length) > LONGEST_VALUE ? Math.max(0, sharedStart(a, b) - LEAD_IN) : 0;
  return [before, after].map((side) => valueText(side, { from, quoted })).join(" → ");
}

function linesText(before: string, after: string) {
  const [a = [], b = []] = [before, after].map((text) => text.split("\n"));
  const start = sharedStart(a, b);
  const end = sharedStart(a.slice(start).reverse(), b.slice(start).reverse());
  const [gone = [], come = []] = [a, b].map((lines) => lines.slice(start, lines.length - end));
  if (gone.length === 1 && come.length === 1) {
    const [was = "", is = ""] = [gone[0], come[0]];
    const isIndented = was.trim() === is.trim();
    return `line ${start + 1}: ${isIndented ? arrowText(was, is) : arrowText(was.trim(), is.trim())}`;
  }
  if (gone.length && come.length) return `changed from line ${start + 1} on`;
  return `${counted(gone.length + come.length, "line")} ${come.length ? "added" : "removed"} at line ${start + 1}`;
}

const TAGGED = /^([^@]+):([\w][\w.-]*(?:@.+)?)$/;

function tagsOf(before: string, after: string) {
  const [a, b] = [before, after].map((image) => TAGGED.exec(image));
  return a && b && a[1] === b[1] ? [a[2], b[2]] : undefined;
}

/** What is worth saying of a value that only one side has. An item of `env` is its value. */
function briefOf(value: unknown) {
  const inner = isRecord(value) && Object.keys(value).sort().join() === "name,value" ? value.value : value;
  const isLong =
    (isRecord(inner) && ("name" in inner || "kind" in inner)) ||
    (typeof inner === "string" && inner.trim().includes("\n"));
  return isLong ? undefined : valueText(inner);
}

const listNameOf = (path: string) => keysOf(path).at(-1) ?? "";

function isReordered(before: unknown[], after: unknown[], path: string) {
  const partners = partnersOf(listNameOf(path), before, after);
  if (partners) return isShuffled(partners);
  const [a = [], b = []] = [before, after].map((items) => items.map((it) => JSON.stringify(it)));
  return a.join() !== b.join() && a.sort().join() === b.sort().join();
}

function editText(before: unknown, after: unknown, path: string) {
  if (Array.isArray(before) && Array.isArray(after) && isReordered(before, after, path)) return "in another order";
  if (typeof before !== "string" || typeof after !== "string") return arrowText(before, after);
  if ((before + after).includes("\n")) return linesText(before, after);
  const [was, is] = (path.endsWith("/image") && tagsOf(before, after)) || [before, after];
  return arrowText(was, is);
}

/** Fleet's patch repeats a list whole, and has no live value to tell which item it was that differed. */
function wantedText(wanted: unknown, path: string) {
  if (wanted === null) return "should not be set";
  const names = Array.isArray(wanted) ? present(wanted.map((item) => nameOfItem(listNameOf(path), wanted, item))) : [];
  if (names.length) return `should be ${someOf(names, 5)} as declared (Fleet does not say which part differs)`;
  return `should be ${briefOf(wanted) ?? "as declared"}`;
}

/** Nobody has added what the API server filled in, or removed what it dropped or may have dropped. */
function oneSidedText(before: unknown, after: unknown, isSure: boolean) {
  const brief = (value: unknown, lead: string) => (briefOf(value) === undefined ? "" : ` (${lead}${briefOf(value)})`);
  if (after !== undefined) return `${isSure ? "added" : "present"}${brief(after, "")}`;
  if (before === undefined) return "differs";
  return isSure ? `removed${brief(before, "was ")}` : `absent${brief(before, "declared as ")}`;
}

/** What follows the place: "1.4 → 1.5", "added (debug)", "removed (was info)", or "should be 1.4" where live is not known. */
export function effectText(difference: Place, sides: MaskedSides): string {
  const { desiredPath, livePath, verdict = "drift" } = difference;
  const [before, after] = valuesAt(difference, sides);
  const isSure = verdict === "drift" || verdict === "added";
  if (livePath === "/metadata/deletionTimestamp") return "it is being deleted";
  if (before !== undefined && sides.live === undefined && desiredPath) return wantedText(before, desiredPath);
  if (before === undefined || after === undefined) return oneSidedText(before, after, isSure);
  if (JSON.stringify(before) === JSON.stringify(after)) return isSure ? "differs" : "the same value";
  return (verdict === "unknown" ? "perhaps " : "") + editText(before, after, desiredPath);
}

/** Such as "image of container api: 1.4 → 1.5", from desired to live. */
export const changeText = (difference: Place, sides: MaskedSides) =>
  `${placeOf(difference, sides)}: ${effectText(difference, sides)}`;

/** One line for the changes of one object: the first few, and how many more there are. */
export function changesText(differences: Place[], sides: MaskedSides, most = 3) {
  const more = differences.length - most;
  const said = differences.slice(0, most).map((difference) => changeText(difference, sides));
  return said.join("; ") + (more > 0 ? `; and ${more} more` : "");
}
