import { object, storage, workload } from "@/lib/analysis/pending/world.fixture";

/** `type` is `group/Kind`. It is called `db`, in the namespace `shop`. */
export function custom(type, spec = {}, metadata = {}, rest = {}) {
  const [group, kind] = type.split("/");
  return { ...object(kind, "shop/db", { metadata, spec, ...rest }), apiVersion: `${group}/v1` };
}

/** As a reading of the whole cluster has it. */
export const metadataOf = ({ apiVersion, kind, metadata }) => ({ apiVersion, kind, metadata });

/** A StatefulSet and its claim `data-NAME-0`, with these labels and no owner. */
export function stateful(labels, name = "db", { claim = {}, spec = {} } = {}) {
  const set = workload(
    "StatefulSet",
    `shop/${name}`,
    {},
    { volumeClaimTemplates: [{ metadata: { name: "data" } }], ...spec },
  );
  return [
    { ...set, metadata: { ...set.metadata, labels } },
    ...storage(`shop/data-${name}-0`, { metadata: { labels, ...claim } }),
  ];
}
