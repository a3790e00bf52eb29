import { stringify } from "yaml";

const OBJECTS = `apiVersion: apps/v1
kind: Deployment
metadata: { name: app }
spec:
  selector: { matchLabels: { app: app } }
  template:
    metadata: { labels: { app: app } }
    spec:
      containers: [{ name: app, image: registry.example.com/app:1 }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data: { greeting: {{ .Values.greeting | quote }} }
{{- range .Values.claims }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: {{ . }} }
spec:
  storageClassName: disk
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 2Gi } }
{{- end }}
`;

export const FAILING_DELETE_HOOK = `apiVersion: batch/v1
kind: Job
metadata:
  name: farewell
  annotations: { helm.sh/hook: pre-delete }
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: farewell, image: registry.example.com/app:1, command: ["false"] }]
`;

/** The files of a bundle at `path`: a Deployment, a ConfigMap and the claim `data`, in `namespace`. */
export function chart(path, namespace, { fleet = {}, helm = {}, templates = {} } = {}) {
  const files = {
    "Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
    "values.yaml": stringify({ greeting: "default", claims: ["data"] }),
    "fleet.yaml": stringify({
      defaultNamespace: namespace,
      helm: { values: { greeting: "hello" }, ...helm },
      ...fleet,
    }),
    // Fleet takes bundles with a file in common for one that has moved, and gives the new one `overwrites`.
    [`templates/${namespace}.yaml`]: OBJECTS,
    ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`templates/${name}`, text])),
  };
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${path}/${name}`, text]));
}
