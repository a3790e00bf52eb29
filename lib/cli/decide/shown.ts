import { quote } from "shell-quote";
import { counted, groupBy, present, someOf, unique } from "@/lib/base/collections";
import { headlineOf } from "@/lib/plan/headline";
import { worstRisk } from "@/lib/plan/impact";
import type { Plan } from "@/lib/plan/types";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { planLines, sizeText } from "../report-text";
import { oneLine } from "../run";
import { type CommandVerdict, type Coverage, placeOf } from "./selection";

/** What is printed before a decision is sent. All pure. */

const VERBS: Record<CommandVerdict, string> = {
  approve: "Approving",
  block: "Blocking",
  keep: "Keeping",
  "break-freeze": "Breaking the freeze for",
  promote: "Promoting",
};

const shellText = (words: string[]) =>
  words.map((word) => (/^[\w:/.@=-]+$/.test(word) ? word : quote([word]))).join(" ");

export function placesOf(items: Pick<DeletionItem, "title" | "cluster">[]) {
  const [titles, clusters] = [unique(items.map(({ title }) => title)), unique(items.map(({ cluster }) => cluster))];
  const isEveryPair = titles.length * clusters.length === items.length;
  return isEveryPair
    ? placeOf({ title: someOf(titles, 5), cluster: someOf(clusters, 5) })
    : someOf(items.map(placeOf), 5);
}

export const confirmFlags = (names: string[]) => shellText(names.flatMap((name) => ["--confirm", name]));

/** One that can be pasted as it is, since a count-down leaves little time. */
export const commandText = (
  { id, reaching = [] }: { id: string; reaching?: string[] },
  verb: string,
  ...flags: string[]
) => shellText(["holdfast", verb, id, ...flags, ...reaching, "--reason", "TEXT"]);

export const refusalLines = (verdict: CommandVerdict, refused: Coverage["refused"]) =>
  [...groupBy(refused, ({ reason }) => reason)].map(([reason, own]) => {
    const verb = verdict === "break-freeze" ? "break the freeze for" : verdict;
    return oneLine(`Cannot ${verb} ${placesOf(own.map(({ item }) => item))}. ${reason}`);
  });

const earlierLines = (items: DeletionItem[]) => {
  const given = items.flatMap((item) =>
    present([item.decision, ...(item.approvals?.given ?? [])]).map(({ by, verdict, reason }) => ({
      item,
      said: `${by} chose to ${verdict}`,
      reason,
    })),
  );
  return [...groupBy(given, ({ said, reason }) => said + reason).values()].map(
    (own) => `Earlier, ${own[0].said} ${placesOf(unique(own.map(({ item }) => item)))}: "${own[0].reason}"`,
  );
};

/** Two releases can take the same objects, so that sparing one does not save them from the other. */
function overlapLines(verdict: CommandVerdict, items: DeletionItem[]) {
  const isSparing = verdict === "block" || verdict === "keep";
  const sharesFate = isSparing ? ["keeping", "kept", "blocked"] : ["approved", "passing"];
  const selected = new Set(items.map(({ id }) => id));
  return items.flatMap((item) =>
    (item.overlaps ?? [])
      .filter(({ id, state }) => !selected.has(id) && !sharesFate.includes(state))
      .map(({ title, impact: { volumes, bytes, outcomes } }) => {
        const loss = volumes
          ? `destroys ${counted(volumes, "volume")} (${sizeText(bytes)})`
          : `deletes ${counted(outcomes.deleted + outcomes.destroyed, "object")}`;
        return isSparing
          ? `Warning: ${title} ${loss} on ${item.cluster} even if ${item.title} stays.`
          : `Warning: ${item.title} ${loss} on ${item.cluster} even if ${title} is kept or blocked.`;
      }),
  );
}

export const planText = (plans: Plan[]) =>
  [`${headlineOf(plans)} [${worstRisk(plans)}]`, ...planLines(plans), ""].join("\n");

export function intentLines(verdict: CommandVerdict, { open, already, refused }: Coverage) {
  const effect = verdict === "keep" ? " Fleet stops managing it. Its objects stay, and are no longer updated." : "";
  return present([
    ...earlierLines([...open, ...already]),
    ...overlapLines(verdict, open),
    ...refusalLines(verdict, refused),
    already.length > 0 &&
      `No new ${verdict === "approve" ? "approval" : "decision"} is needed for ${placesOf(already)}.`,
    open.length > 0 && `${VERBS[verdict]} ${placesOf(open)}.${effect}`,
  ]).map(oneLine);
}
