import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parseAllDocuments } from "yaml";

const UNGATED = new URL("../ungated-snapshot/", import.meta.url);
const LINES = 20_000;
export const EDITED_LINE = 15_000;

function configMap(name: string, edited?: number) {
  const lines = Array.from(
    { length: LINES },
    (_, line) => `item ${line} ${line === edited ? "is-free" : "costs what the list says that it costs"}`,
  );
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name, namespace: "shop" },
    data: { prices: `${lines.join("\n")}\n` },
  };
}

/** The ungated fleet, with two ConfigMaps of 1 MB in its release: `edited`, in one line, and `deleted`. */
export async function writeLargeSnapshot(folder: string) {
  const manifest = ["edited", "deleted"].map((name) => `---\n${JSON.stringify(configMap(name))}\n`).join("");
  const release = {
    name: "till",
    namespace: "shop",
    version: 1,
    info: { status: "deployed" },
    chart: { metadata: { name: "till", version: "1.0.0", annotations: { "fleet.cattle.io/bundle-id": "till" } } },
    manifest,
  };
  const record = {
    apiVersion: "v1",
    kind: "Secret",
    type: "helm.sh/release.v1",
    metadata: {
      name: "sh.helm.release.v1.till.v1",
      namespace: "shop",
      labels: { owner: "helm", name: "till", status: "deployed", version: "1" },
    },
    data: { release: btoa(gzipSync(JSON.stringify(release)).toString("base64")) },
  };
  const cluster = join(folder, "clusters", "fleet-default", "store-1");
  await cp(UNGATED, folder, { recursive: true });
  await mkdir(cluster, { recursive: true });
  await writeFile(join(cluster, "release.json"), JSON.stringify(record));
  await writeFile(join(cluster, "edited.json"), JSON.stringify(configMap("edited", EDITED_LINE)));
}

/** The ungated fleet, with its one cluster repeated: one cause, with an item for each. */
export async function writeWideSnapshot(folder: string, clusters: number) {
  const fleet = await readFile(new URL("management/fleet.yaml", UNGATED), "utf8");
  const [cluster, bundle, deployment] = parseAllDocuments(fleet).map((document) => document.toJS());
  const copy = (object: object, number: number) =>
    JSON.parse(JSON.stringify(object).replace(/(store|cluster|deployment)-1"/g, `$1-${number}"`));
  const copies = Array.from({ length: clusters }, (_, index) => [
    copy(cluster, index + 1),
    copy(deployment, index + 1),
  ]);
  const list = { apiVersion: "v1", kind: "List", items: [bundle, ...copies.flat()] };
  await mkdir(join(folder, "management"), { recursive: true });
  await writeFile(join(folder, "management", "fleet.json"), JSON.stringify(list));
}
