import { gunzipSync } from "node:zlib";
import type { KubeClient } from "@/lib/kube/client";
import type { Address, Labels, Secret } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { fromBase64 } from "../kubernetes/objects";

export const MARK = {
  bundle: "fleet.cattle.io/bundle-id",
  agentNamespace: "fleet.cattle.io/agent-namespace",
  keepResources: "fleet.cattle.io/keep-resources",
  serviceAccount: "fleet.cattle.io/service-account",
  commit: "fleet.cattle.io/commit",
} as const;

export interface Revision {
  namespace: string;
  name: string;
  version: number;
  status: string;
  manifest: string;
  marks: Labels;
  record: Address;
}

export const revisionId = ({ namespace, name, version }: Revision) => `${namespace}/${name}:${version}`;

export const isSameRelease = (a: Address, b: Address) => a.namespace === b.namespace && a.name === b.name;

function decode({ metadata, data }: Secret): Revision[] {
  try {
    const json = gunzipSync(Buffer.from(fromBase64(data?.release), "base64")).toString();
    const { namespace, name, version, info, manifest = "", chart } = JSON.parse(json);
    const marks = chart.metadata.annotations ?? {};
    return [{ namespace, name, version, status: info.status, manifest, marks, record: metadata }];
  } catch {
    // Helm, too, passes over a record that it cannot read.
    return [];
  }
}

/** The stored revisions of one release or of all, by name and then newest first. */
export async function listRevisions(client: KubeClient, release?: Address) {
  const labelSelector = release ? `owner=helm,name=${release.name}` : "owner=helm";
  const records = await client.list(SECRETS, { namespace: release?.namespace, labelSelector });
  return records.flatMap(decode).sort((a, b) => a.name.localeCompare(b.name) || b.version - a.version);
}

export const newestOfEach = (revisions: Revision[]) =>
  revisions.filter((revision) => revisions.find((other) => isSameRelease(other, revision)) === revision);
