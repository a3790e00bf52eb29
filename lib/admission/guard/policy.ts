import { z } from "zod";
import { goRegex } from "@/lib/drift/rules/patterns";
import { OWN_RESOURCES, type StoredPolicy } from "@/lib/holds/guard-records";
import { type Address, addressText, resourceName } from "@/lib/kube/object";
import { DEFAULT_TERMS, recoveryDaysSchema } from "@/lib/policy/terms";

const LONGEST_PATTERN = 256;
const MOST_ENTRIES = 100;
/** Repetition makes a short pattern a long program, and a match takes time in step with that length. */
const LARGEST_PROGRAM = 1_000;

const regexIn = (pattern: string) => pattern.match(/^\/(.*)\/$/s)?.[1];

function faultIn(pattern: string) {
  if (pattern.length > LONGEST_PATTERN) return `is longer than ${LONGEST_PATTERN} characters`;
  const source = regexIn(pattern);
  if (source === undefined)
    return /^[a-z0-9_.:/-]+$/.test(pattern) && !/^\/|\/$/.test(pattern)
      ? undefined
      : "is not a valid name. Put a regular expression between slashes, as in /.*\\.example\\.com/";
  const regex = goRegex(source);
  if (!regex) return "is not a valid regular expression in RE2's syntax";
  return regex.programSize() > LARGEST_PROGRAM ? "repeats too much" : undefined;
}

const pattern = z.string().superRefine((text, context) => {
  const fault = faultIn(text);
  if (fault) context.addIssue({ code: "custom", message: `${JSON.stringify(text.slice(0, 60))} ${fault}` });
});
const resource = z
  .string()
  .max(253)
  .regex(/^[a-z0-9-]+(\.[a-z0-9-]+)*$/, "Name a resource by its plural and group, as in issuers.cert-manager.io");
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess(
    (list) => list ?? [],
    z
      .array(z.unknown())
      .max(MOST_ENTRIES, `A list can have at most ${MOST_ENTRIES} entries`)
      .pipe(z.array(item as z.ZodType)),
  ) as z.ZodType<z.infer<Item>[]>;

const ruleSchema = z.strictObject({ refuse: resource, named: pattern.nullish(), whileAny: listOf(resource) });
const specSchema = z.strictObject({
  allowCrds: listOf(pattern),
  refuseCrds: listOf(pattern),
  rules: listOf(ruleSchema),
  volumes: z.enum(["anyone", "uninstalls"]).nullish(),
  recoveryDays: recoveryDaysSchema.nullish(),
});

export type GuardRule = z.infer<typeof ruleSchema> & { policy: string };
interface Entry {
  pattern: string;
  policy: string;
}

/** All of a cluster's GuardPolicies as one. */
export interface Policy {
  allowCrds: Entry[];
  refuseCrds: Entry[];
  rules: GuardRule[];
  /** Whether claims and namespaces are guarded outside an uninstall too. */
  guardsVolumes: boolean;
  /** For the recovery points that no gate has a policy for. Of several, the longest counts. */
  recoveryDays: number;
  /** One for each GuardPolicy that could not be understood. */
  problems: string[];
}

export function policyOf(stored: StoredPolicy[]): Policy {
  const policy: Policy = {
    allowCrds: [],
    refuseCrds: [],
    rules: [],
    guardsVolumes: true,
    recoveryDays: DEFAULT_TERMS.recoveryDays,
    problems: [],
  };
  const days: number[] = [];
  const volumes = new Set<string | null | undefined>();
  for (const { metadata, spec } of stored) {
    const { data, error } = specSchema.safeParse(spec ?? {});
    if (!data) {
      const [issue] = error.issues;
      const where = ["spec", ...(issue?.path ?? [])].join(".");
      policy.problems.push(`GuardPolicy ${metadata.name} is wrong at ${where}: ${issue?.message}`);
      continue;
    }
    const entry = (text: string) => ({ pattern: text, policy: metadata.name });
    policy.allowCrds.push(...data.allowCrds.map(entry));
    policy.refuseCrds.push(...data.refuseCrds.map(entry));
    policy.rules.push(...data.rules.map((rule) => ({ ...rule, policy: metadata.name })));
    volumes.add(data.volumes);
    if (typeof data.recoveryDays === "number") days.push(data.recoveryDays);
  }
  // What could not be understood may have been stricter than the rest.
  if (policy.problems.length) return { ...policy, allowCrds: [], recoveryDays: Math.max(policy.recoveryDays, ...days) };
  const recoveryDays = days.length ? Math.max(...days) : policy.recoveryDays;
  return { ...policy, recoveryDays, guardsVolumes: !volumes.has("uninstalls") || volumes.has("anyone") };
}

/** A regular expression must match the whole name. */
export function fits(text: string, name: string) {
  const source = regexIn(text);
  return source === undefined ? text === name : (goRegex(source)?.matches(name) ?? false);
}

export const OWN_CRDS = OWN_RESOURCES.map(resourceName);

export type Listing = { as: "own" | "unlisted" } | ({ as: "refused" | "allowed" } & Entry);

export function listingOf({ allowCrds, refuseCrds }: Policy, crd: string): Listing {
  if (OWN_CRDS.includes(crd)) return { as: "own" };
  const isFor = (entry: Entry) => fits(entry.pattern, crd);
  const refused = refuseCrds.find(isFor);
  if (refused) return { as: "refused", ...refused };
  const allowed = allowCrds.find(isFor);
  return allowed ? { as: "allowed", ...allowed } : { as: "unlisted" };
}

export const mayLoseObjects = (policy: Policy, crd: string) => ["own", "allowed"].includes(listingOf(policy, crd).as);

export const isNamedBy = ({ named }: GuardRule, address: Address) => !named || fits(named, addressText(address));

/** `type` is a name such as `issuers.cert-manager.io`. */
export const rulesFor = ({ rules }: Policy, type: string, address: Address) =>
  OWN_CRDS.includes(type) ? [] : rules.filter((rule) => rule.refuse === type && isNamedBy(rule, address));
