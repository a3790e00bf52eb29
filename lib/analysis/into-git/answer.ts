import { counted, groupBy, present, unique } from "@/lib/base/collections";
import type { Bundle } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { fixedMask, MASKS } from "@/lib/masking/mask";
import { digest } from "@/lib/plan/coverage";
import { type Budget, MOST_RENDERS } from "./budget";
import type { Proof, Variant } from "./proof";
import type { GitPatch, TakenPlace } from "./types";

const MASKED = String(fixedMask(""));
const NOT_APPLICABLE =
  "It has a secret value, which is masked here, so it cannot be applied as it is. Put in the real value wherever it says [masked].";

export const noPatch = (summary: string, { used }: Budget): GitPatch => ({
  outcome: "none",
  summary,
  places: [],
  steps: [],
  otherChanges: [],
  proof: [],
  doubts: [],
  notes: [],
  plans: [],
  renders: { used, budget: MOST_RENDERS },
});

/** One entry for each way in which a place is taken. */
export function placesOf(variants: Variant[]): TakenPlace[] {
  const all = variants.flatMap(({ members, solution }) =>
    [...solution.places].map(([id, place]) => ({ id, place, clusters: members.map(({ found }) => found.cluster) })),
  );
  return [...groupBy(all, ({ id, place }) => JSON.stringify([id, place])).values()].map((same) => ({
    ...same[0].place,
    clusters: same.flatMap(({ clusters }) => clusters),
  }));
}

type Parts = Pick<GitPatch, "where" | "places" | "diff" | "steps" | "proof" | "doubts" | "notes" | "plans"> &
  Pick<Proof, "changes">;

/** `git apply` passes over what comes before a diff, as long as no line of it could begin one. */
function downloadOf(bundle: Bundle, { summary, where, steps, diff, notes, doubts, otherChanges, plans }: GitPatch) {
  const indented = (text: string) => text.replace(/^(?=.)/gm, "    ");
  const said = (text: string) => `${text.replaceAll("\n", "\n  ")}\n`;
  const sections = [
    said(`Drift of the bundle ${idOf(bundle)}, taken into git. ${where}`),
    said(summary),
    ...doubts.map((doubt) => said(`Not proved: ${doubt}`)),
    ...plans.flatMap(({ cluster, findings }) => findings.map((finding) => said(`On ${cluster}: ${finding}`))),
    ...otherChanges.map(({ object, text }) => said(`It also changes ${object.kind} ${object.name}. ${text}`)),
    ...steps.map(({ text, yaml }, nth) => said(`${nth + 1}. ${text}`) + (yaml ? `\n${indented(yaml)}` : "")),
    ...notes.map((note) => said(`Note: ${note}`)),
    diff &&
      `In the bundle's folder, run git apply on this file${steps.length ? ", which does not make the steps above" : ""}.\n\n${diff}`,
  ];
  const name = `${bundle.metadata.name}.${diff ? "patch" : "txt"}`;
  return { name, text: present(sections).join("\n"), digest: digest([steps, diff]) };
}

function summaryOf(outcome: GitPatch["outcome"], { places, plans }: Parts, otherChanges: number) {
  const left = unique(places.filter(({ by }) => !by).map(({ text }) => text)).length;
  return present([
    outcome === "unproved"
      ? "This patch is not proved."
      : "Rendered with this patch, the bundle gives the live value at each place that it takes.",
    left > 0 && `It leaves out ${counted(left, "place")}.`,
    otherChanges > 0
      ? `It also makes ${counted(otherChanges, "other change")}.`
      : outcome !== "unproved" && "It changes nothing else.",
    plans.some(({ risk }) => risk !== "routine") && "The upgrade that it causes is not routine.",
  ]).join(" ");
}

export function answerOf(bundle: Bundle, budget: Budget, parts: Parts): GitPatch {
  const { changes, ...rest } = parts;
  const otherChanges = [...groupBy(changes, ({ object, text }) => `${refKey(object)} ${text}`).values()].map(
    (same) => ({
      object: same[0].object,
      text: same[0].text,
      clusters: same.map(({ cluster }) => cluster),
    }),
  );
  const plain = (text: string) => text.replace(MASKS, MASKED);
  const steps = parts.steps.map((step) => ({ ...step, text: plain(step.text), yaml: step.yaml && plain(step.yaml) }));
  const diff = parts.diff && plain(parts.diff);
  const isMasked = JSON.stringify([steps, diff]).includes(MASKED);
  const outcome = parts.doubts.length ? "unproved" : parts.places.every(({ by }) => by) ? "proved" : "partial";
  const summary = present([summaryOf(outcome, parts, otherChanges.length), isMasked && NOT_APPLICABLE]).join(" ");
  const patch = { ...noPatch(summary, budget), ...rest, outcome, steps, diff, otherChanges } as const;
  return isMasked ? patch : { ...patch, download: downloadOf(bundle, patch) };
}
