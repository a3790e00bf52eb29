import type { Source } from "@/lib/cluster/source";
import { HOLDS } from "@/lib/holds/records";
import { sampleHold } from "@/lib/holds/requests";
import type { KubeClient } from "@/lib/kube/client";
import { NAMESPACES } from "@/lib/kube/resources";
import { IDENTITY_NAMESPACE, probe, readyAnswer, unreadyAnswer } from "../webhook/probe";

export function probeAnswer(source: Source, recordsProblem: string | undefined) {
  const { state, message = "it is still reading Fleet's objects" } = source.sync();
  const problem = state === "live" ? recordsProblem : message;
  if (problem) return unreadyAnswer("gate", problem);
  return readyAnswer("gate", source.fleet().find(NAMESPACES, IDENTITY_NAMESPACE)?.metadata.uid);
}

export function probeGate(client: KubeClient, configuration: string) {
  return probe(client, { role: "gate", configuration }, HOLDS, sampleHold(HOLDS, Date.now()));
}
