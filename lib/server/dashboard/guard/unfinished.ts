import { present, someOf } from "@/lib/base/collections";
import { contextFlags, type KubeContext, quoted } from "@/lib/base/shell";
import { bundleOfRelease } from "@/lib/fleet/agent";
import type { Fleet } from "@/lib/fleet/fleet";
import { parseManifest } from "@/lib/helm/manifest";
import { decodeRecord, type ReleaseSummary } from "@/lib/helm/release";
import { halfUninstalled } from "@/lib/helm/unfinished";
import { addressText, isA, isTerminating, type KubeObject, type Resource } from "@/lib/kube/object";
import { CLAIMS, CRDS, NAMESPACES, SECRETS, VOLUMES } from "@/lib/kube/resources";
import { digest } from "@/lib/plan/coverage";
import { described, refOf } from "@/lib/plan/object-outcomes";
import { placed } from "@/lib/plan/placement";
import type { Reading } from "@/lib/plan/plan";
import type { UnfinishedRow } from "@/lib/server/views/guard";

const HOLDING_DATA: Resource[] = [CLAIMS, VOLUMES, CRDS, NAMESPACES];

export const unfinishedId = (cluster: string, release: ReleaseSummary) =>
  digest([cluster, addressText(release), release.revision], 16);

function progressOf(release: ReleaseSummary, reading: Reading) {
  const nothing = { gone: [], remaining: [] };
  if ("unread" in reading) return { ...nothing, unknown: reading.unread };
  const secret = reading.find(SECRETS, { namespace: release.namespace, name: release.secretName });
  if (!secret) return { ...nothing, unknown: "The release's record is still being read" };
  const objects = parseManifest(decodeRecord(secret).manifest).objects.map((it) =>
    placed(reading, it, release.namespace),
  );
  const remains = (object: KubeObject) => {
    const live = reading.find(object, object.metadata);
    if (live) return !isTerminating(live);
    return reading.isComplete(object) ? false : undefined;
  };
  const unseen = objects.filter((object) => remains(object) === undefined);
  return {
    gone: objects.filter((object) => remains(object) === false),
    remaining: objects.filter(remains),
    unknown: unseen.length ? `Whether ${someOf(unseen.map(described))} still exist could not be read` : undefined,
  };
}

function fleetWarning(fleet: Fleet, cluster: string, bundle: string) {
  return fleet.deploymentsOn(cluster).some(({ metadata }) => metadata.name === bundle)
    ? "Fleet's next deploy retries the uninstall first, even with keepResources, and then installs the release anew."
    : `Fleet's agent keeps retrying the uninstall (before v0.15, only after a rollback) until the bundle ${bundle} targets this cluster again.`;
}

function rollbackWarning({ status, revision, namespace, name }: ReleaseSummary) {
  const outcome = status === "failed" ? "failed" : "has not finished";
  return `The attempt to restore it (revision ${revision}) ${outcome}. Run helm history on ${namespace}/${name} to see why, and mend that before the next rollback.`;
}

/** What a half-finished uninstall has taken and left, and the two ways out of it. */
export function unfinishedRow(
  { fleet, cluster, context }: { fleet: Fleet; cluster: string; context?: KubeContext },
  release: ReleaseSummary,
  reading: Reading,
): Omit<UnfinishedRow, "canFinish"> {
  const begun = halfUninstalled(release) ?? release;
  const { gone, remaining, unknown } = progressOf(begun, reading);
  const bundle = bundleOfRelease(release) || undefined;
  const emptied = gone.filter((object) => HOLDING_DATA.some((type) => isA(object, type)));
  const named = `${contextFlags(cluster, context, "helm")} --namespace=${quoted(release.namespace)} ${release.name.startsWith("-") ? "-- " : ""}${quoted(release.name)}`;
  return {
    id: unfinishedId(cluster, release),
    cluster,
    release: addressText(release),
    chart: release.chart,
    bundle,
    gone: gone.map(refOf),
    remaining: remaining.map(refOf),
    unknown,
    warnings: present([
      begun === release ? bundle && fleetWarning(fleet, cluster, bundle) : rollbackWarning(release),
      emptied.length > 0 &&
        `A rollback makes ${someOf(emptied.map(described))} again, but not the data. Restore that from a backup.`,
    ]),
    commands: {
      finish: `helm uninstall ${named}`,
      recover: `helm rollback ${named} ${begun.revision}`,
    },
  };
}
