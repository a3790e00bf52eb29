import { present } from "@/lib/collections";
import { hooksOf, type ReleaseHook } from "@/lib/helm/hooks";
import type { Hook } from "@/lib/helm/release";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { LONGEST_COMMAND, SUPPORTING_KINDS } from "../hooks";
import { type Ledger, refOf } from "../ledger";
import type { PlannedHook } from "../types";
import { commandsOf, isWorkloadKind } from "../workloads";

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
function replaceLiveCopy(ledger: Ledger, { deletePolicies, stays }: ReleaseHook, object: KubeObject) {
  if (isA(object, CRDS) || SUPPORTING_KINDS.includes(object.kind) || ["Job", "Pod"].includes(object.kind)) return;
  if (stays && !deletePolicies.includes("before-hook-creation")) return;
  ledger.search(object);
  const live = ledger.index.find(object, object.metadata);
  if (live) ledger.remove(live, "It is a hook, so Helm deletes it to make it anew");
}

/** Most charts have such hooks, so that one is not known does not count against a plan. */
export function planDeployHooks(ledger: Ledger, hooks: DeployHook[], scrub: (text: string) => string): PlannedHook[] {
  return hooks.map(({ hook, events, object }) => {
    const command = present(commandsOf(object)).join("\n");
    replaceLiveCopy(ledger, hook, object);
    const runs = isWorkloadKind(object);
    return {
      ...refOf(object),
      events,
      command: scrub(command).slice(0, LONGEST_COMMAND) || undefined,
      known: !runs,
      effect: runs ? "Holdfast does not know what this hook does." : "It runs nothing itself.",
    };
  });
}
