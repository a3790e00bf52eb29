import { someOf } from "@/lib/base/collections";
import type { ReleaseRecord } from "@/lib/helm/release";
import type { Rendered } from "@/lib/helm/rendering";
import type { Values } from "@/lib/helm/yaml";
import { isRecord, mapValues } from "@/lib/kube/documents";
import { isA, type KubeObject } from "@/lib/kube/object";
import { childOf, setAt, valueAt } from "@/lib/kube/pointer";
import { SECRETS } from "@/lib/kube/resources";
import type { StandIns } from "@/lib/masking/stand-ins";
import { WITHHELD } from "@/lib/render/withheld";
import { finderInManifest } from "./deployed-objects";

/**
 * After an untrusted render, a field that the real values would leave as it is deployed gets its deployed value. Nothing
 * else is ever put in, so no secret value gets to a place where it is not already.
 */

function isUnchanged(standIns: StandIns, rendered: unknown, deployed: unknown, isEncoded = false) {
  if (typeof rendered !== "string" || typeof deployed !== "string") return false;
  const decoded = (text: string) => (isEncoded ? Buffer.from(text, "base64").toString() : text);
  return standIns.wouldBe(decoded(rendered), decoded(deployed));
}

function withUnchangedValues(values: Values, earlier: Values, standIns: StandIns): Values {
  const filled = (value: unknown, old: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item, at) => filled(item, childOf(old, String(at))));
    if (isRecord(value)) return mapValues(value, (child, key) => filled(child, childOf(old, key)));
    return isUnchanged(standIns, value, old) ? old : value;
  };
  return filled(values, earlier) as Values;
}

function withUnchangedFields(rendered: Rendered, record: ReleaseRecord, standIns: StandIns): Rendered {
  const deployedAs = finderInManifest(record);
  const filled = new Map<KubeObject, KubeObject>();
  const unknownFields = rendered.unknownFields.flatMap((field) => {
    const { object, paths, random } = field;
    const old = rendered.objects.includes(object) ? deployedAs(object) : undefined;
    const unchanged = paths.filter((path) => {
      const isEncoded = isA(object, SECRETS) && path.startsWith("/data/");
      return !random?.includes(path) && isUnchanged(standIns, valueAt(object, path), valueAt(old, path), isEncoded);
    });
    if (!unchanged.length) return [field];
    // Renders share their objects.
    const copy = structuredClone(object);
    for (const path of unchanged) setAt(copy, path, valueAt(old, path));
    filled.set(object, copy);
    const rest = paths.filter((path) => !unchanged.includes(path));
    return rest.length ? [{ ...field, object: copy, paths: rest }] : [];
  });
  return { ...rendered, objects: rendered.objects.map((object) => filled.get(object) ?? object), unknownFields };
}

/** Charts put a checksum of their Secrets there, which at most restarts the pods. */
const CHECKSUM = /\/metadata\/annotations\/[^/]*checksum/i;

/** The checks have seen only a stand-in in these fields. */
function doubtsAbout({ unknownFields }: Rendered) {
  const objects = unknownFields
    .filter(
      ({ reason, paths, random }) =>
        reason.includes(WITHHELD) && paths.some((path) => !CHECKSUM.test(path) && !random?.includes(path)),
    )
    .map(({ object }) => `${object.kind} ${object.metadata.name}`);
  return objects.length ? [`What the chart writes into ${someOf(objects)} depends on ${WITHHELD}.`] : [];
}

export function withUnchanged(
  { values, rendered }: { values: Values; rendered: Rendered },
  record: ReleaseRecord | undefined,
  standIns: StandIns,
) {
  const filled = record ? withUnchangedFields(rendered, record, standIns) : rendered;
  return {
    values: withUnchangedValues(values, record?.config ?? {}, standIns),
    rendered: { ...filled, doubts: [...filled.doubts, ...doubtsAbout(filled)] },
  };
}
