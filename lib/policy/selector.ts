import { z } from "zod";
import { unique } from "@/lib/base/collections";
import { selectorText, selects } from "@/lib/fleet/selector";
import type { Labels } from "@/lib/kube/object";
import { fitsCluster, fitsRelease } from "./patterns";

/** How an entry of a policy names its clusters and releases. */

const MOST_ENTRIES = 50;
const MOST_PATTERNS = 20;
const LONGEST_PATTERN = 128;

const patterns = (form: RegExp, advice: string) =>
  z
    .array(
      z
        .string()
        .max(LONGEST_PATTERN, `A pattern can have at most ${LONGEST_PATTERN} characters`)
        .regex(form, `${advice}, in lower case, with * for any characters`),
    )
    .min(1, 'An empty list matches nothing. Write ["*"] for all')
    .max(MOST_PATTERNS, `A list can have at most ${MOST_PATTERNS} patterns`)
    .optional();

const KEY_ADVICE = "A label's key is a name such as env or example.com/ring";
const labelKey = z.string(KEY_ADVICE).regex(/^([a-z0-9.-]{1,253}\/)?[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i, KEY_ADVICE);
const labelValue = z
  .string('A label\'s value is text, so put a number or "true" in quotes')
  .regex(/^([a-z0-9]([\w.-]{0,61}[a-z0-9])?)?$/i, "A label's value has up to 63 letters, digits, dots, - and _");

const requirement = z
  .strictObject({
    key: labelKey,
    operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"], "Give In, NotIn, Exists or DoesNotExist"),
    values: z.array(labelValue).max(MOST_ENTRIES).optional(),
  })
  .refine(({ operator, values = [] }) => operator.endsWith("In") === values.length > 0, {
    path: ["values"],
    error: "In and NotIn need values, and Exists and DoesNotExist take none",
  });

export const clustersSchema = z.strictObject({
  clusters: patterns(/^[a-z0-9.*-]+$/, "Give a cluster's name without its workspace"),
  clusterSelector: z
    .strictObject({
      matchLabels: z.record(labelKey, labelValue, { error: KEY_ADVICE }).optional(),
      matchExpressions: z.array(requirement).max(MOST_PATTERNS).optional(),
    })
    .optional(),
});

export const selectorSchema = clustersSchema.extend({
  releases: patterns(/^([a-z0-9*-]+\/)?[a-z0-9.*-]+$/, "Give a release's NAME or NAMESPACE/NAME"),
});

export type PolicySelector = z.infer<typeof selectorSchema>;

/** YAML reads a list whose entries are all commented out as null. */
export const listOf = <Entry>(entry: z.ZodType<Entry>) =>
  z
    .array(entry)
    .max(MOST_ENTRIES, `A list can have at most ${MOST_ENTRIES} entries`)
    .nullish()
    .transform((list) => list ?? []);

export const namedListOf = <Entry extends { name: string }>(entry: z.ZodType<Entry>, noun: string) =>
  listOf(entry).superRefine((list, context) => {
    const at = list.findIndex(({ name }, index) => list.findIndex((other) => other.name === name) < index);
    if (at >= 0) context.addIssue({ code: "custom", path: [at, "name"], message: `Another ${noun} has this name` });
  });

export const nameSchema = z
  .string("Give it a name")
  .regex(/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,39}$/u, "A name has up to 40 letters, digits, spaces, dots, - and _");

export const namesAnything = ({ clusters, clusterSelector, releases }: PolicySelector) =>
  Boolean(clusters ?? clusterSelector ?? releases);

/** `labels` are those that the cluster has and lately had. With none, they are not known. */
export interface LabelledCluster {
  cluster: string;
  labels: Labels[];
}

/** `maybe`: it depends on labels that have just changed, or are not known. Whatever is stricter then applies. */
export type Match = "yes" | "maybe" | "no";

export function matchesCluster(
  { clusters, clusterSelector }: PolicySelector,
  { cluster, labels }: LabelledCluster,
): Match {
  if (clusters && !clusters.some((pattern) => fitsCluster(pattern, cluster))) return "no";
  if (!clusterSelector) return "yes";
  const [first, other] = unique(labels.map((some) => selects(clusterSelector, some)));
  if (first === undefined || other !== undefined) return "maybe";
  return first ? "yes" : "no";
}

export const matchesRelease = (selector: PolicySelector, on: LabelledCluster, release: string): Match =>
  selector.releases?.some((pattern) => fitsRelease(pattern, release)) === false ? "no" : matchesCluster(selector, on);

export const anyOf = (words: string[]) => new Intl.ListFormat("en-GB", { type: "disjunction" }).format(words);

function clustersText({ clusters, clusterSelector }: PolicySelector) {
  const labelled = Object.values(clusterSelector ?? {}).some((part) => Object.keys(part).length);
  return `${clusters ? anyOf(clusters) : "any cluster"}${labelled ? ` with ${selectorText(clusterSelector)}` : ""}`;
}

export const selectionText = (selector: PolicySelector) =>
  `${selector.releases ? anyOf(selector.releases) : "any release"} on ${clustersText(selector)}`;
