import type { ReleaseSummary } from "./release";

/**
 * The revision whose uninstall began, unless a later one has been deployed since. A rollback that fails or hangs adds a
 * revision too, but restores nothing for certain.
 */
export function halfUninstalled(newest: ReleaseSummary): ReleaseSummary | undefined {
  for (const revision of [newest, ...(newest.earlier ?? [])]) {
    const status = revision.supersededWhile ?? revision.status;
    if (status === "uninstalling") return revision;
    if (status !== "failed" && !status.startsWith("pending-")) return undefined;
  }
  return undefined;
}
