import { sum } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { childOf } from "@/lib/kube/pointer";
import { wordsOf } from "@/lib/masking/credential-names";
import { at, type Keys } from "./edits";

/** What charts call the value for a field, and how likely a value is to be the one. A render decides whether it is. */

const PREFIXES = ["", "extra", "additional", "pod", "container", "common", "custom"];

const OTHER_NAMES: Record<string, string[]> = {
  replicas: ["replicaCount"],
  env: ["extraEnvVars", "extraEnvs", "envVars", "envs", "environment"],
  envFrom: ["extraEnvsFrom"],
  args: ["extraFlags", "additionalArguments", "flags"],
  containers: ["sidecars", "sidecarContainers"],
  imagePullPolicy: ["pullPolicy"],
  imagePullSecrets: ["pullSecrets"],
  ingressClassName: ["className"],
  storageClassName: ["storageClass"],
  storage: ["size"],
  strategy: ["updateStrategy", "deploymentStrategy"],
  data: ["config", "extraConfig", "configuration", "settings", "configmap"],
};

export const EXTRA_OBJECTS = /^extra(Deploy|Objects|Manifests|Resources)$/;

/** In lower case. */
export const namesFor = (field: string, kind: string) =>
  [...[...PREFIXES, kind].map((prefix) => prefix + field), ...((childOf(OTHER_NAMES, field) as string[]) ?? [])].map(
    (name) => name.toLowerCase(),
  );

const stemsOf = (text: unknown) => (typeof text === "string" ? wordsOf(text).map((it) => it.replace(/s$/, "")) : []);

/** These say nothing about which part of a chart a value is for. */
const NEUTRAL = new Set(["extra", "additional", "count", "var", "custom", "enabled", "create"]);

/** Gives a function that scores a value by the words that it shares with a place in an object. */
export function scorerFor(object: KubeObject, keys: Keys, values: unknown) {
  const itemNames = keys.map((_, depth) => childOf(at(object, keys.slice(0, depth + 1)), "name"));
  const around = [object.kind, object.metadata.name, object.metadata.labels?.["app.kubernetes.io/component"]];
  const isInPod = keys.includes("template");
  const context = new Set([...keys, ...itemNames, ...around, isInPod && "pod"].flatMap(stemsOf));
  const field = new Set(stemsOf(keys.findLast((key) => typeof key === "string")));
  const ofWord = (word: string) => Number(field.has(word)) + (context.has(word) ? 1 : NEUTRAL.has(word) ? 0 : -1);
  return (valueKeys: Keys) => {
    const holders = valueKeys.map((_, depth) => at(values, valueKeys.slice(0, depth)));
    const isSwitchedOff = holders.some((holder) => isRecord(holder) && holder.enabled === false);
    const isForTheObject = isInPod && /^(annotations|labels)$/.test(String(valueKeys.at(-1)));
    return (
      sum([...new Set(valueKeys.flatMap(stemsOf))].map(ofWord)) - (isSwitchedOff ? 3 : 0) - (isForTheObject ? 1 : 0)
    );
  };
}
