import { type Group, groupBy, present, someOf, unique, worstOf } from "@/lib/base/collections";
import { RISKS } from "@/lib/plan/types";
import { type Fact, keyOf } from "./facts";
import type { AuditItem, Entry } from "./records";
import type { AuditRecord, AuditRow } from "./types";

/** How facts become entries, and entries rows. All pure. */

const MOST_ITEMS = 250;
/** In characters of JSON. etcd refuses an object of 1.5 MiB. */
const LARGEST_ITEMS = 200_000;
const LONGEST_TEXT = 2_000;
const TOGETHER_WITHIN_MS = 5 * 60_000;

const cut = (text: string) => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);

/** A hold's own words are its cause, which can differ for each cluster. */
const ownWords = ({ why, cause }: Fact) => (why === cause?.text ? undefined : why);

function split(facts: Fact[]): Group<Fact>[] {
  const batches: Group<Fact>[] = [];
  let size = 0;
  for (const fact of facts) {
    const batch = batches.at(-1);
    const own = JSON.stringify(fact.item).length + cut(fact.cause?.text ?? "").length;
    const isClose = batch && Date.parse(fact.item.at) - Date.parse(batch[0].item.at) < TOGETHER_WITHIN_MS;
    const fits = isClose && batch.length < MOST_ITEMS && size + own < LARGEST_ITEMS;
    if (fits) batch.push(fact);
    else batches.push([fact]);
    size = fits ? size + own : own;
  }
  return batches;
}

/** Oldest first. Each batch is one entry, and none mixes what different people may see. */
export function batchesOf(facts: Fact[]): Group<Fact>[] {
  const together = groupBy(
    facts.toSorted((a, b) => a.item.at.localeCompare(b.item.at)),
    (fact) => {
      const { kind, about, by, workspaces, decision, review, approvals, cause, policy, item } = fact;
      return JSON.stringify([
        kind,
        about,
        by,
        workspaces,
        decision,
        review,
        approvals,
        cause?.key,
        ownWords(fact),
        policy && item.key,
      ]);
    },
  );
  return [...together.values()].flatMap(split).sort(([a], [b]) => a.item.at.localeCompare(b.item.at));
}

export function entryOf(facts: Group<Fact>, sequence: number, recordedAt: string): Entry {
  const { kind, about, by, workspaces, decision, review, approvals, policy } = facts[0];
  const last = facts.at(-1) as Fact;
  const isUniform = unique(facts.map(({ cause }) => cause?.text)).length === 1;
  const cause = last.cause && cut(isUniform ? last.cause.text : last.cause.summary);
  const why = ownWords(last);
  return {
    sequence,
    id: keyOf(facts.map(({ item }) => item.key)),
    recordedAt,
    at: last.item.at,
    kind,
    about,
    isInstall: facts.every(({ cause }) => cause?.isInstall) || undefined,
    by: by && cut(by),
    why: why === undefined ? (cause ?? "") : cut(why),
    cause: why === undefined ? undefined : cause,
    workspaces,
    decision,
    review,
    approvals,
    policy,
    items: facts.map(({ item, cause }) => ({ ...item, cause: isUniform ? undefined : cause && cut(cause.text) })),
  };
}

export function rowOf(entry: Entry): AuditRow {
  const { id, at, kind, about, isInstall, by, why, cause, review, approvals, workspaces, items } = entry;
  const risks = present(items.map(({ risk }) => risk));
  const all = (names: (item: AuditItem) => string[]) => unique(items.flatMap(names)).sort();
  return {
    id,
    at,
    kind,
    about,
    isInstall,
    by,
    why,
    cause,
    review,
    risk: risks.length ? worstOf(RISKS, risks) : undefined,
    approvals,
    workspaces,
    releases: all(({ releases }) => releases),
    clusters: all(({ clusters }) => clusters),
  };
}

export const recordOf = (entry: Entry): AuditRecord => ({
  ...rowOf(entry),
  items: entry.items.map(({ key: _key, episode: _episode, planSet: _planSet, span: _span, ...item }) => item),
  policy: entry.policy,
});

export function lineOf({ id, at, kind, about, by, why, cause, risk, approvals, releases, clusters }: AuditRow) {
  const tally = approvals ? ` ${approvals.given} of ${approvals.needed}` : "";
  const what = present([someOf(releases), clusters.length > 0 && `on ${someOf(clusters)}`, risk && `[${risk}]`]);
  const reasons = present([why, cause && `(${cause})`]);
  return `Audit ${id}: ${kind}${tally} (${about}) ${what.join(" ")} at ${at}${by ? ` by ${by}` : ""}: ${reasons.join(" ")}`;
}
