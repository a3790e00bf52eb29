import { z } from "zod";
import { unique } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import { parseManifest } from "./manifest";
import type { Hook, ReleaseRecord } from "./release";

const DEFAULT_DELETE_POLICY = "before-hook-creation";

/** Helm writes `last_run` for every hook, with an empty phase and no times, or the year 1, until it has run. */
const time = z
  .string()
  .refine((text) => Date.parse(text) > 0)
  .optional()
  .catch(undefined);
const runSchema = z.object({ phase: z.string().min(1), started_at: time, completed_at: time });

export const hookSummarySchema = z.object({
  kind: z.string(),
  namespace: z.string().optional().describe("Only where its manifest names one."),
  name: z.string(),
  events: z.array(z.string()),
  weight: z.number(),
  deletePolicies: z.array(z.string()).describe("Helm's default where the chart names none."),
  stays: z
    .boolean()
    .describe(
      "Whether its object is left on the cluster after it has run well. It says nothing of whether it has run.",
    ),
  lastRun: z
    .object({ phase: z.string(), at: z.string().optional() })
    .optional()
    .describe(
      "Only when it ran for this revision. An install hook has none in the record of an upgrade, though its object stays.",
    ),
});
export type HookSummary = z.infer<typeof hookSummarySchema>;

export interface ReleaseHook extends HookSummary {
  /** Absent when its manifest cannot be read. */
  object?: KubeObject;
}

const wordsOf = (entries: string[] | null | undefined) =>
  unique((entries ?? []).flatMap((entry) => entry.split(",")).map((word) => word.trim().toLowerCase())).filter(Boolean);

function lastRunOf(hook: Hook) {
  const { data: run } = runSchema.safeParse(hook.last_run);
  return run && { phase: run.phase, at: run.completed_at ?? run.started_at };
}

function read(hook: Hook): ReleaseHook {
  const [object] = parseManifest(hook.manifest).objects;
  const deletePolicies = hook.delete_policies?.length ? wordsOf(hook.delete_policies) : [DEFAULT_DELETE_POLICY];
  return {
    kind: hook.kind,
    namespace: object?.metadata.namespace,
    name: hook.name,
    events: wordsOf(hook.events),
    weight: typeof hook.weight === "number" ? hook.weight : 0,
    deletePolicies,
    // No policy makes Helm delete a CRD.
    stays: hook.kind === "CustomResourceDefinition" || !deletePolicies.includes("hook-succeeded"),
    lastRun: lastRunOf(hook),
    object,
  };
}

/** In the order in which Helm runs those of one event: by weight, then by the bytes of the name, then as stored, which is by kind. */
export const hooksOf = ({ hooks }: Pick<ReleaseRecord, "hooks">): ReleaseHook[] =>
  (hooks ?? []).map(read).sort((a, b) => a.weight - b.weight || Number(a.name > b.name) - Number(a.name < b.name));

/**
 * Whether this revision ran the hook and Helm left its object, so that its absence is drift. A test or delete hook
 * that never ran has no object, and a failed hook may never have got one.
 */
export const wasLeftByRun = ({ stays, lastRun }: ReleaseHook) => stays && lastRun?.phase === "Succeeded";

/** One deploy runs the events of only one operation, so hooks that share an event stay in the order of their weights. */
const STAGES = [/^pre-(install|upgrade|rollback)$/, /^post-(install|upgrade|rollback)$/, /^test/, /^pre-/, /^post-/];

function operationOf({ version, info }: Pick<ReleaseRecord, "version" | "info">) {
  const description = String(info.description);
  if (description.startsWith("Rollback")) return "rollback";
  return version === 1 || description.startsWith("Install") ? "install" : "upgrade";
}

/**
 * Before a deploy, after it, in a test, and before and after an uninstall. A hook with several events stands where it
 * runs for this revision, or else at its first.
 */
export function hooksInRunOrder(record: Pick<ReleaseRecord, "hooks" | "version" | "info">): ReleaseHook[] {
  const suffix = `-${operationOf(record)}`;
  function stageOf({ events }: ReleaseHook) {
    const own = events.filter((event) => event.endsWith(suffix));
    const stage = STAGES.findIndex((pattern) => (own.length ? own : events).some((event) => pattern.test(event)));
    return stage < 0 ? STAGES.length : stage;
  }
  return hooksOf(record).sort((a, b) => stageOf(a) - stageOf(b));
}
