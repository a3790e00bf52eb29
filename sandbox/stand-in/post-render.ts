import { createHash } from "node:crypto";
import type { Duplex } from "node:stream";
import { stringify } from "yaml";
import { isA } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { parseObjects } from "../kubernetes/objects";
import type { Workspace } from "../system/workspace";
import type { Options } from "./types";

export const POST_RENDERER = "relay";
export const HASH_LABEL = "objectset.rio.cattle.io/hash";
export const ID_ANNOTATION = "objectset.rio.cattle.io/id";
export const ID_PREFIX = "default-";

// Helm runs a post-renderer as a program. This one passes the text to us and back, on a descriptor that it inherits.
const RELAY = `#!/bin/sh
cat >&4
printf '\\000' >&4
exec cat <&4
`;

export function installPostRenderer(workspace: Workspace) {
  const folder = `clients/plugins/${POST_RENDERER}`;
  const command = workspace.write(`${folder}/relay`, RELAY, 0o700);
  const plugin = { apiVersion: "v1", type: "postrenderer/v1", name: POST_RENDERER, version: "1.0.0" };
  const runtime = { runtime: "subprocess", runtimeConfig: { platformCommand: [{ command }] } };
  workspace.write(`${folder}/plugin.yaml`, stringify({ ...plugin, ...runtime }));
}

export const answerRelay = (transform: (rendered: string) => string) => (channel: Duplex) => {
  let received = "";
  channel.setEncoding("utf8").on("data", (chunk: string) => {
    received += chunk;
    if (received.endsWith("\0")) channel.end(transform(received.slice(0, -1)));
  });
};

export function postRender(rendered: string, bundle: string, options: Options) {
  const id = ID_PREFIX + bundle;
  const hash = createHash("sha1").update(id).digest("hex");
  const documents = parseObjects(rendered).map((object) => {
    const { labels, annotations, namespace } = object.metadata ?? {};
    const policy = isA(object, CRDS) && !options.deleteCRDResources ? { "helm.sh/resource-policy": "keep" } : {};
    const metadata = {
      ...object.metadata,
      namespace: options.namespace || namespace,
      labels: { ...labels, [HASH_LABEL]: hash },
      annotations: { ...annotations, ...policy, [ID_ANNOTATION]: id },
    };
    return stringify({ ...object, metadata }, { compat: "yaml-1.1", aliasDuplicateObjects: false, lineWidth: 0 });
  });
  // Helm takes an empty answer for a failure.
  return `---\n${documents.join("---\n")}`;
}
