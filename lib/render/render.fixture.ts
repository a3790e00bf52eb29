import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { Renderer } from "./renderer";

export const CAPABILITIES = { kubeVersion: "v1.30.2+k3s1", apiVersions: ["apps/v1", "policy/v1", "v1"] };

export const chartYaml = (name = "shop", more = "") => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;

export const manifest = (name, more = "", kind = "ConfigMap") =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${more}\n`;

export const chart = (template, more = {}) => ({ "Chart.yaml": chartYaml(), "templates/all.yaml": template, ...more });

export const inputOf = (files, more = {}) => ({
  bundle: "shop",
  files: Object.entries(files).map(([name, content]) =>
    Buffer.isBuffer(content)
      ? { name, content: content.toString("base64"), encoding: "base64" }
      : { name, content: String(content) },
  ),
  options: {},
  values: {},
  secrets: [],
  release: { namespace: "web", name: "shop" },
  revision: 2,
  agentVersion: "v0.16.1",
  capabilities: CAPABILITIES,
  ...more,
});

const renderer = new Renderer();

export async function rendered(files, more = {}) {
  const result = await renderer.render(inputOf(files, more));
  if ("failure" in result) throw new Error(result.failure);
  return result;
}

export async function failureOf(files, more = {}, limits = {}) {
  const result = await new Renderer(limits).render(inputOf(files, more));
  return "failure" in result ? result.failure : undefined;
}

export const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();

export function archive(files) {
  const blocks = Object.entries(files).flatMap(([path, content]) => {
    const body = Buffer.from(content as string);
    const header = Buffer.alloc(512);
    new Header({ path, size: body.length, type: "File", mode: 0o644 }).encode(header);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}
