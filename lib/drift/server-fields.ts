import type { KubeObject } from "@/lib/kube/object";
import { SERVER_METADATA } from "./object/bookkeeping";

/** These are never compared, so a diff would show them with no reason. A pending deletion is a change, and stays. */
export function withoutServerFields(live: KubeObject | undefined): KubeObject | undefined {
  if (!live) return undefined;
  const { status: _, ...rest } = live as KubeObject & { status?: unknown };
  const kept = Object.entries(live.metadata).filter(
    ([key]) => !SERVER_METADATA.has(key) || key === "deletionTimestamp",
  );
  return { ...rest, metadata: Object.fromEntries(kept) as KubeObject["metadata"] };
}
