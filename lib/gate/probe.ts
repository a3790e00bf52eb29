import { HOLDS } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { NAMESPACES } from "@/lib/kube/resources";
import type { Source } from "@/lib/store/source";
import { nowText } from "@/lib/webhook/group";
import { IDENTITY_NAMESPACE, probe, readyAnswer, unreadyAnswer } from "@/lib/webhook/probe";
import { openedHold } from "./holds";

export function probeAnswer(source: Source, recordsProblem: string | undefined) {
  const { state, message = "it is still reading Fleet's objects" } = source.sync();
  const problem = state === "live" ? recordsProblem : message;
  if (problem) return unreadyAnswer("gate", problem);
  return readyAnswer("gate", source.fleet().find(NAMESPACES, IDENTITY_NAMESPACE)?.metadata.uid);
}

export function probeGate(client: KubeClient, configuration: string) {
  const { apiVersion, kind, plural } = HOLDS;
  const hold = openedHold(undefined, { apiVersion, kind, plural, name: "probe", uid: "probe" }, "probe", nowText());
  return probe(client, { role: "gate", configuration }, HOLDS, hold);
}
