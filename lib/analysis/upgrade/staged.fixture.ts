import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { bundle, cluster, deployment, object } from "../pending/world.fixture";

export const base64 = (text) => Buffer.from(text).toString("base64");

/** A chart with a Secret, a ConfigMap that quotes a value, and a claim that is off by default. */
export const CHART = {
  "Chart.yaml": "apiVersion: v2\nname: app\nversion: 2.0.0\n",
  "values.yaml": "persistence: false\nmotto: none\n",
  "templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data: { motto: {{ .Values.motto | quote }} }
{{- if .Values.persistence }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
{{- end }}
`,
};

/** The bundle `app` on prod-1, paused with these files, options and values staged. */
export function stagedOn({ files = CHART, options = {}, values, spec, status, objects } = {}) {
  const resources = Object.entries(files).map(([name, content]) => ({ name, content }));
  const content = gzipSync(JSON.stringify({ resources })).toString("base64");
  const text = values && JSON.stringify(values);
  const staged = {
    paused: true,
    stagedDeploymentID: "s-new:2",
    stagedOptions: { defaultNamespace: "shop", ...options },
    valuesHash: text && createHash("sha256").update(text).digest("hex"),
  };
  return [
    cluster("prod-1"),
    bundle("app"),
    deployment("app", { spec: { ...staged, ...spec }, status, objects }),
    { ...object("Content", "s-new", { content }), apiVersion: "fleet.cattle.io/v1alpha1" },
    ...(text ? [object("Secret", "cluster-prod-1/app", { data: { stagedValues: base64(text) } })] : []),
  ];
}

/** With no `downstream`, prod-1 is unreachable. */
export const sourceOf = (management, downstream, exhaustive = true) =>
  snapshotSource({
    management: { objects: management, gaps: [], exhaustive: true },
    clusters: new Map(downstream && [["fleet-default/prod-1", { objects: downstream, gaps: [], exhaustive }]]),
  });
