import { present, someOf } from "@/lib/base/collections";
import { deleteEventsOf, parseManifest } from "@/lib/helm/manifest";
import type { Hook, ReleaseRecord } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";
import { type ObjectOutcomes, refOf } from "../object-outcomes";
import type { PlannedHook } from "../types";
import { commandsOf, isWorkloadKind } from "../workloads";
import { longhornUninstall } from "./longhorn";
import { monitoringCrds } from "./monitoring";
import { packedCrds } from "./packed-crds";
import { deletableByHook } from "./permissions";
import type { HookContext, HookEffect } from "./recipe";

const RECIPES = [longhornUninstall, monitoringCrds];
export const SUPPORTING_KINDS = [
  "ServiceAccount",
  "Role",
  "RoleBinding",
  "ClusterRole",
  "ClusterRoleBinding",
  "ConfigMap",
  "Secret",
];
export const LONGEST_COMMAND = 2_000;

interface Release {
  record: ReleaseRecord;
  objects: KubeObject[];
  /** Fills in the namespace that Helm would give a stored object. */
  place: (object: KubeObject) => KubeObject;
  scrub: (text: string) => string;
}

function unknownEffect(context: HookContext): HookEffect {
  const deletable = deletableByHook(context);
  const crds = packedCrds(context).map(({ metadata }) => metadata.name);
  const effect = present([
    "Holdfast does not know what this hook does.",
    deletable.length > 0 &&
      `Its service account may delete ${deletable.includes("*") ? "anything" : someOf(deletable, 12)}.`,
    crds.length > 0 && `It mounts the CRDs ${someOf(crds, 12)}.`,
  ]).join(" ");
  return { effect, unknown: effect };
}

/** Helm deletes an earlier copy of a hook object before it runs the hook, and by policy afterwards. It spares CRDs. */
function removeLiveCopy(outcomes: ObjectOutcomes, hook: Hook, object: KubeObject) {
  const live = outcomes.index.find(object, object.metadata);
  if (!live || isWorkloadKind(object) || object.kind === "CustomResourceDefinition") return;
  const policies = hook.delete_policies?.length ? hook.delete_policies : ["before-hook-creation"];
  const isReplacedEmpty = policies.includes("before-hook-creation") && !SUPPORTING_KINDS.includes(object.kind);
  if (policies.includes("hook-succeeded") || isReplacedEmpty)
    outcomes.remove(live, "It is a delete hook, and its hook-delete-policy makes Helm delete it");
}

/** Marks what the release's delete hooks do. One that no recipe knows is marked unknown. */
export function planHooks(outcomes: ObjectOutcomes, { record, objects, place, scrub }: Release) {
  const all = (record.hooks ?? []).map((hook) => {
    const unparsed = { apiVersion: "", kind: hook.kind, metadata: { name: hook.name } };
    return { hook, object: place(parseManifest(hook.manifest).objects[0] ?? unparsed) };
  });
  const stored = [...objects, ...all.map(({ object }) => object)];
  const running = all.filter(({ hook }) => deleteEventsOf(hook).length > 0);
  const hasJob = running.some(({ object }) => isWorkloadKind(object));
  const hooks: PlannedHook[] = [];
  const sparedDrivers: string[] = [];
  const unseenLosses: string[] = [];

  for (const { hook, object } of running) {
    const context = { outcomes, hook: object, chartName: record.chart.metadata.name ?? "", stored };
    const known: HookEffect | undefined =
      hasJob && SUPPORTING_KINDS.includes(object.kind)
        ? { effect: "It runs nothing itself, and is there for the other delete hooks." }
        : RECIPES.reduce<HookEffect | undefined>((found, recipe) => found ?? recipe(context), undefined);
    const { effect, unknown, unseenLoss, sparedDrivers: spared = [] } = known ?? unknownEffect(context);
    if (unknown) outcomes.mark(object, "unknown", unknown);
    removeLiveCopy(outcomes, hook, object);
    sparedDrivers.push(...spared);
    if (unseenLoss) unseenLosses.push(unseenLoss);
    const command = scrub(present(commandsOf(object)).join("\n")).slice(0, LONGEST_COMMAND) || undefined;
    hooks.push({ ...refOf(object), events: deleteEventsOf(hook), command, known: Boolean(known), effect });
  }
  return { hooks, sparedDrivers, unseenLosses };
}
