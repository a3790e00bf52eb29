import type { KubeObject } from "@/lib/kube/object";
import type { ObjectOutcomes } from "../object-outcomes";

export interface HookContext {
  outcomes: ObjectOutcomes;
  /** The hook's Job or Pod, with its namespace filled in. */
  hook: KubeObject;
  chartName: string;
  /** The release's objects and its other hooks, as Helm stored them. */
  stored: KubeObject[];
}

export interface HookEffect {
  effect: string;
  /** Set when what happens next cannot be told. */
  unknown?: string;
  /** Set when it destroys data that was not read, and so cannot be marked. */
  unseenLoss?: string;
  /** Storage drivers that outlive the uninstall, because the hook stops it. */
  sparedDrivers?: string[];
}

/** Marks what a known hook destroys, or returns nothing when this is not its hook. */
export type Recipe = (context: HookContext) => HookEffect | undefined;
