import type { KubeClient } from "@/lib/kube/client";
import { messageOf } from "@/lib/kube/errors";
import { NAMESPACES } from "@/lib/kube/resources";
import type { Source } from "@/lib/store/source";
import { openedHold } from "./holds";
import { GROUP, HOLDS } from "./records";

export const PROBE_LABEL = `${GROUP}/probe`;
const ANSWERED = "Holdfast's gate answered";

/** The UID of this namespace is the usual stand-in for a cluster's identity. */
export const IDENTITY_NAMESPACE = "kube-system";

export function probeAnswer(source: Source, recordsProblem: string | undefined) {
  const { state, message = "it is still reading Fleet's objects" } = source.sync();
  const problem = state === "live" ? recordsProblem : message;
  if (problem) return `${ANSWERED}, but is not ready: ${problem}`;
  return `${ANSWERED} for cluster ${source.fleet().find(NAMESPACES, IDENTITY_NAMESPACE)?.metadata.uid}`;
}

export type Probe = { state: "up"; cluster: string } | { state: "down" | "unknown"; detail: string };

/** Has the API server call the gate, by a dry run that the named webhook configuration selects. Nothing is stored. */
export async function probeGate(client: KubeClient, configuration: string): Promise<Probe> {
  const { apiVersion, kind, plural } = HOLDS;
  const hold = openedHold(
    undefined,
    { apiVersion, kind, plural, name: "probe", uid: "probe" },
    "probe",
    new Date().toISOString(),
  );
  const probe = { ...hold, metadata: { ...hold.metadata, labels: { [PROBE_LABEL]: configuration } } };
  try {
    await client.create(HOLDS, probe, { dryRun: true });
    return { state: "unknown", detail: "The API server did not call the gate" };
  } catch (error) {
    const message = messageOf(error);
    const cluster = message.split(`${ANSWERED} for cluster `)[1];
    if (cluster) return { state: "up", cluster };
    const [failure] = message.match(new RegExp(`(failed calling webhook|${ANSWERED}).*`, "s")) ?? [];
    return failure ? { state: "down", detail: failure } : { state: "unknown", detail: message };
  }
}
