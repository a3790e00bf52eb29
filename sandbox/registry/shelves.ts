import { createHash } from "node:crypto";
import { stringify } from "yaml";
import { archiveOf } from "./archive";

export const MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";

export const digestOf = (data: Buffer) => `sha256:${createHash("sha256").update(data).digest("hex")}`;

/** What a registry serves, by path: a Helm repository below `/charts`, and OCI repositories below `/v2`. */
export class Shelves {
  readonly files = new Map<string, Buffer>();
  private readonly entries: Record<string, { version: string }[]> = {};

  /** Publishes a chart in both forms: in the index, and as the OCI repository `charts/NAME`. */
  publish(name: string, version: string, files: Record<string, string | Buffer> = {}) {
    const metadata = { apiVersion: "v2", name, version };
    const inFolder = Object.entries({ "Chart.yaml": stringify(metadata), ...files }).map(([path, data]) => [
      `${name}/${path}`,
      data,
    ]);
    const archive = archiveOf(Object.fromEntries(inFolder));
    const file = `${name}-${version}.tgz`;
    const entry = { ...metadata, urls: [file], digest: digestOf(archive).replace("sha256:", "") };
    this.entries[name] = [...(this.entries[name] ?? []).filter((other) => other.version !== version), entry];
    this.files.set(`/charts/${file}`, archive);
    this.files.set("/charts/index.yaml", Buffer.from(stringify({ apiVersion: "v1", entries: this.entries })));
    const layer = { "application/vnd.cncf.helm.chart.content.v1.tar+gzip": archive };
    return { archive, digest: this.push(`charts/${name}`, version.replace("+", "_"), layer, metadata) };
  }

  /** `layers` are by media type. Returns the manifest's digest. */
  push(repository: string, tag: string, layers: Record<string, Buffer>, config = {}) {
    const stored = ([mediaType, data]: [string, Buffer]) => {
      this.files.set(`/v2/${repository}/blobs/${digestOf(data)}`, data);
      return { mediaType, digest: digestOf(data), size: data.length };
    };
    const manifest = {
      schemaVersion: 2,
      mediaType: MANIFEST_TYPE,
      config: stored(["application/vnd.cncf.helm.config.v1+json", Buffer.from(JSON.stringify(config))]),
      layers: Object.entries(layers).map(stored),
    };
    return this.putManifest(`/v2/${repository}/manifests/${tag}`, Buffer.from(JSON.stringify(manifest)));
  }

  putManifest(path: string, manifest: Buffer) {
    const digest = digestOf(manifest);
    this.files.set(path, manifest).set(path.replace(/[^/]+$/, digest), manifest);
    return digest;
  }

  /** `root` is `/v2/REPOSITORY`. */
  tags(root: string) {
    const start = `${root}/manifests/`;
    const references = [...this.files.keys()].filter((path) => path.startsWith(start));
    return references.map((path) => path.slice(start.length)).filter((reference) => !reference.includes(":"));
  }
}
