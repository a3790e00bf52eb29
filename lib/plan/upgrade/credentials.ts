import type { Kind, KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { CONFIG_MAPS, type Container, SECRETS } from "@/lib/kube/resources";
import { podSpecPath } from "../references/of-pods";
import { containersOf, podSpecOf } from "../workloads";
import type { CheckContext } from "./check";
import { entriesAround } from "./entries";
import type { Pair } from "./pairs";

/** What a workload's containers are given: in their environment, and as files. It holds secret values. */

export interface Given {
  container: Container;
  isInit: boolean;
  /** The variable's name, or else the key. */
  name: string;
  /** The Secret or ConfigMap that has it, or the workload itself. */
  holder: KubeObject;
  field: string;
  /** Absent when it is not known. */
  value?: string;
  /** The value is that of a render, and the cluster has one that the chart made by chance. */
  isGuess?: boolean;
  /** `surely` when the chart makes it anew at each render, and `perhaps` when a lookup that had no answer may keep it. */
  isMadeAnew?: "surely" | "perhaps";
  /** A file follows its Secret while the pod runs, and a variable does not. */
  isFile?: boolean;
}

export const PASSWORD = /pass(w(or)?d|phrase)?s?$|pwd$|cookie$|cluster.?id$|(replica.?set|key).?(key|file)$/i;

export const ENCRYPTS_DATA = /crypt|fernet|cipher|seal|salt|pepper|(master|secret|app).?key|key.?base/i;

/** A hash is salted anew at each render, and still accepts the same password. */
export const SALTED_HASH = /\$2[aby]\$\d\d\$/;

export const sourceOf = ({ holder, field }: Given) => `${objectKey(holder)} ${field}`;

export const remedyFor = (isMadeAnew: boolean) =>
  isMadeAnew
    ? "Give the chart a fixed value, or an existing Secret. The present value is in the live object."
    : "Change it in the running software first, or keep the old value.";

const pointersTo = (key: string) => [`/data/${key}`, `/stringData/${key}`];

const isAmong = (paths: string[] | undefined, pointers: string[]) =>
  paths?.some((path) => pointers.some((pointer) => `${pointer}/`.startsWith(`${path}/`)));

function madeAnew(unknown: Pair["unknown"], pointers: string[]): Given["isMadeAnew"] {
  if (isAmong(unknown?.random, pointers)) return "surely";
  return isAmong(unknown?.paths, pointers) ? "perhaps" : undefined;
}

export const keyMadeAnew = ({ pairOrHookOf }: CheckContext, holder: KubeObject, key: string) =>
  madeAnew(pairOrHookOf(holder)?.unknown, pointersTo(key));

export function givenTo(context: CheckContext, workload: KubeObject, side: "before" | "after"): Given[] {
  const { initContainers, volumes } = podSpecOf(workload);
  const prepared = initContainers?.length ?? 0;
  const from = (type: Kind, source: { name?: string; key?: string } | undefined) => {
    if (!source?.name) return [];
    const holder = { ...type, metadata: { namespace: workload.metadata.namespace, name: source.name } };
    const entries = entriesAround(context, holder)[side] ?? {};
    return (source.key ? [source.key] : Object.keys(entries)).map((key) => ({
      name: key,
      holder,
      field: `data.${key}`,
      value: entries[key],
      isGuess: side === "before" && isAmong(context.pairOrHookOf(holder)?.unknownBefore, pointersTo(key)),
      isMadeAnew: side === "after" ? keyMadeAnew(context, holder, key) : undefined,
    }));
  };
  return containersOf(workload).flatMap((container, place) => {
    const isInit = place < prepared;
    const own = isInit ? `initContainers[${place}]` : `containers[${place - prepared}]`;
    const variables = (container.env ?? []).flatMap(
      ({ name, value, valueFrom }, at): Omit<Given, "container" | "isInit">[] => {
        const referenced = [
          ...from(SECRETS, valueFrom?.secretKeyRef),
          ...from(CONFIG_MAPS, valueFrom?.configMapKeyRef),
        ];
        if (valueFrom) return referenced.map((given) => ({ ...given, name }));
        const field = `${podSpecPath(workload)}.${own}.env[${at}].value`;
        const pointer = `/${field.replace(/[.[]/g, "/").replaceAll("]", "")}`;
        const isMadeAnew = side === "after" ? madeAnew(context.pairOf(workload)?.unknown, [pointer]) : undefined;
        return [{ name, holder: workload, field, value, isMadeAnew }];
      },
    );
    const whole = (container.envFrom ?? []).flatMap(({ secretRef, configMapRef }) => [
      ...from(SECRETS, secretRef),
      ...from(CONFIG_MAPS, configMapRef),
    ]);
    const files = (volumes ?? [])
      .filter((volume) => container.volumeMounts?.some(({ name }) => name === volume.name))
      .flatMap(({ secret, configMap, projected }) => [
        { secret: { name: secret?.secretName }, configMap },
        ...(projected?.sources ?? []),
      ])
      .flatMap(({ secret, configMap }) => [...from(SECRETS, secret), ...from(CONFIG_MAPS, configMap)])
      .map((given) => ({ ...given, isFile: true }));
    return [...variables, ...whole, ...files].map((given) => ({ ...given, container, isInit }));
  });
}
