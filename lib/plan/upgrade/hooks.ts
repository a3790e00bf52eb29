import { present, someOf, unique } from "@/lib/base/collections";
import { hooksOf, type ReleaseHook } from "@/lib/helm/hooks";
import type { Hook } from "@/lib/helm/release";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { LONGEST_COMMAND, SUPPORTING_KINDS } from "../hooks";
import { described, type ObjectOutcomes, refOf } from "../object-outcomes";
import type { PlannedHook } from "../types";
import { commandsOf, isShortLived, isWorkloadKind } from "../workloads";
import type { CheckContext, Passed } from "./check";
import { deletionsBy, mountedBy } from "./commands";
import { type Deleter, markDeleted, objectsDeleted } from "./hook-deletions";
import { knownEffect } from "./known-hooks";
import { NEVER_NAMED } from "./taken-away";

/** A hook that this deploy runs. */
export interface DeployHook {
  hook: ReleaseHook;
  events: string[];
  object: KubeObject;
}

export function deployHooks(hooks: Hook[], isInstall: boolean, place: (object: KubeObject) => KubeObject) {
  const running = isInstall ? ["pre-install", "post-install"] : ["pre-upgrade", "post-upgrade"];
  return hooksOf({ hooks }).flatMap((hook): DeployHook[] => {
    const events = hook.events.filter((event) => running.includes(event));
    const object = place(hook.object ?? { apiVersion: "", kind: hook.kind, metadata: { name: hook.name } });
    return events.length ? [{ hook, events, object }] : [];
  });
}

/** A hook's object is no part of the release. Helm deletes whatever has its name, each time that it runs. */
function replaceLiveCopy(outcomes: ObjectOutcomes, { deletePolicies, stays }: ReleaseHook, object: KubeObject) {
  if (isA(object, CRDS) || SUPPORTING_KINDS.includes(object.kind) || ["Job", "Pod"].includes(object.kind)) return;
  if (stays && !deletePolicies.includes("before-hook-creation")) return;
  if (!NEVER_NAMED.test(object.kind)) outcomes.search(object);
  const live = outcomes.index.find(object, object.metadata);
  if (live) outcomes.remove(live, "It is a hook, so Helm deletes it to make it anew");
}

/** Most charts have such hooks, so that one is not known does not count against a plan. */
function planDeployHooks(
  outcomes: ObjectOutcomes,
  hooks: DeployHook[],
  scrub: (text: string) => string,
): PlannedHook[] {
  return hooks.map(({ hook, events, object }) => {
    const command = present(commandsOf(object)).join("\n");
    replaceLiveCopy(outcomes, hook, object);
    const effect = isWorkloadKind(object) ? knownEffect(object) : "It runs nothing itself.";
    return {
      ...refOf(object),
      events,
      command: scrub(command).slice(0, LONGEST_COMMAND) || undefined,
      known: Boolean(effect),
      effect: effect ?? "Holdfast does not know what this hook does.",
    };
  });
}

const UNTOLD = "Its command deletes something, and Holdfast cannot tell what";

/** A command or a script that came out differently in another render is only one of several. */
const hasUnknownCommand = ({ upgrade }: CheckContext, sources: KubeObject[]) =>
  upgrade.rendered.unknownFields.some(
    ({ object, paths }) =>
      sources.some(({ kind, metadata }) => kind === object.kind && metadata.name === object.metadata.name) &&
      paths.some((path) => /\/(command|args|data)(\/|$)/.test(path)),
  );

/** Marks what one Job or Pod deletes. Gives nothing if none of its commands does. */
function planDeleter(context: CheckContext, deleter: Deleter, beside: KubeObject[]) {
  const { object } = deleter;
  const { deletions, doesMore } = deletionsBy(object, beside);
  if (!deletions.length) return undefined;
  const isLiteral = !hasUnknownCommand(context, [object, ...mountedBy(object, beside)]);
  const found = deletions.map((it) => (it && isLiteral ? objectsDeleted(context, deleter, it) : undefined));
  const remade = found.flatMap((objects = [], index) =>
    objects.filter((it) => markDeleted(context, deleter, it, deletions[index]?.orphans ?? false)),
  );
  if (found.includes(undefined)) {
    context.outcomes.mark(object, "unknown", UNTOLD);
    return { object, remade, known: false, effect: `${UNTOLD}.` };
  }
  const deleted = present(found.flat());
  const isHarmless = deleted.length === remade.length;
  // Pods are renamed as they restart, and a plan should stay the same.
  const names = unique(deleted.map((it) => (isShortLived(it) ? `some ${it.kind}s` : described(it))));
  const what = names.length
    ? `deletes ${someOf(names)}${isHarmless ? ", and all of that is made again straight away" : ""}`
    : "would delete only objects that are not there";
  const effect = `It ${what}.${doesMore ? " Holdfast does not know what else it does." : ""}`;
  const checked = isHarmless ? `${described(object)} ${what}.` : undefined;
  return { object, remade, known: !doesMore, effect, checked };
}

/** Plans what a deploy runs once: its hooks, and the Jobs and Pods that the new version adds. */
export function planRunOnce(context: CheckContext) {
  const { outcomes, pairs, upgrade, hooks: running } = context;
  const added = present(pairs.map(({ before, after }) => !before && /^(Job|Pod)$/.test(after?.kind ?? "") && after));
  const beside = [...running.map(({ object }) => object), ...present(pairs.map(({ after }) => after))];
  const deleters = [
    ...running.map(({ object, events }) => ({ object, runsFirst: events.every((it) => it.startsWith("pre-")) })),
    ...added.map((object) => ({ object, runsFirst: false })),
  ].map((deleter) => planDeleter(context, deleter, beside));
  const hooks = planDeployHooks(outcomes, running, upgrade.scrub).map((hook, index) => {
    const { known, effect } = deleters[index] ?? hook;
    return { ...hook, known, effect };
  });
  const deleting = present(deleters);
  return {
    hooks,
    results: present(deleting.map(({ checked }) => checked)).map((checked): Passed => ({ checked })),
    deletes: deleting.length > 0,
    /** Helm creates these anew, so no field of theirs is immutable or another manager's. */
    remade: deleting.flatMap(({ remade }) => remade),
  };
}
