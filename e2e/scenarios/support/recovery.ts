import pLimit from "p-limit";
import { expect, vi } from "vitest";
import { holdfast } from "@/lib/cli/main";
import { RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import { CLAIMS, SECRETS, VOLUMES } from "@/lib/kube/resources";
import { eventually } from "./admin";

/** As public charts do it: the password is made once, and looked up after that. */
export const PASSWORD = `{{- $stored := lookup "v1" "Secret" .Release.Namespace "password" }}
apiVersion: v1
kind: Secret
metadata: { name: password }
data: { password: {{ if $stored }}{{ $stored.data.password }}{{ else }}{{ randAlphaNum 20 | b64enc }}{{ end }} }
`;

const POD = `    metadata: { labels: { app: db } }
    spec:
      containers: [{ name: db, image: registry.example.com/db:1, envFrom: [{ secretRef: { name: password } }] }]`;

/** It mounts the chart's own claim. */
export const MOUNTING = `apiVersion: apps/v1
kind: Deployment
metadata: { name: db }
spec:
  selector: { matchLabels: { app: db } }
  template:
${POD}
      volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }]
`;

/** Its claim is `store-db-0`. */
export const statefulSet = (whenDeleted) => `apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  persistentVolumeClaimRetentionPolicy: { whenDeleted: ${whenDeleted} }
  selector: { matchLabels: { app: db } }
  template:
${POD}
  volumeClaimTemplates:
    - metadata: { name: store }
      spec: { storageClassName: disk, accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
`;

/** What the data of a release comes to on a cluster where no container runs. */
export function dataOn(client) {
  const data = {
    volume: (name) => client().find(VOLUMES, { name }),
    of: (namespace, name = "data") =>
      eventually(async () => {
        const claim = await client().get(CLAIMS, { namespace, name });
        expect([claim.status.phase, claim.metadata.deletionTimestamp]).toEqual(["Bound", undefined]);
        const { metadata, spec } = await data.volume(claim.spec.volumeName);
        const password = (await client().find(SECRETS, { namespace, name: "password" }))?.data.password;
        const policy = spec.persistentVolumeReclaimPolicy;
        return { volume: metadata.name, uid: metadata.uid, handle: spec.csi.volumeHandle, policy, password };
      }),
    isKept: ({ volume }) =>
      eventually(async () =>
        expect(await data.volume(volume)).toMatchObject({
          spec: { persistentVolumeReclaimPolicy: "Retain" },
          status: { phase: "Released" },
        }),
      ),
    isDeleted: ({ volume }) => eventually(async () => expect(await data.volume(volume)).toBeUndefined()),
    points: async (title) =>
      (
        await client()
          .list(RECOVERY_POINTS)
          .catch(() => [])
      ).filter(({ spec }) => spec.title === title),
    point: (title) =>
      eventually(async () => {
        const ready = (await data.points(title)).filter(({ status }) => status.phase === "Ready");
        expect(ready).toHaveLength(1);
        return ready[0].metadata.name;
      }),
    endsIn: (name, ms) => client().patch(RECOVERY_POINTS, { name }, { status: { expires: new Date(Date.now() + ms) } }),
  };
  return data;
}

const oneAtATime = pLimit(1);

/** Runs the command line in this process, where all commands print to one console. */
export const commandOn = (sandbox, ...args) => oneAtATime(runCommand, sandbox, args);

async function runCommand({ kubeconfig }, args) {
  const print = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    const status = await holdfast([...args, "--kubeconfig", kubeconfig]);
    return { status, text: print.mock.calls.join("\n") };
  } finally {
    print.mockRestore();
  }
}
