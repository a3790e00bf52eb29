import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { installGuard } from "@/lib/admission/guard/install";
import { startGuard } from "@/lib/admission/guard/start";
import { POLICIES } from "@/lib/holds/guard-records";
import { ATTEMPTS } from "@/lib/holds/records";
import { CLAIMS, CRDS, PODS } from "@/lib/kube/resources";
import { eventually } from "./admin";
import { grantAsChart, kubeconfigAs } from "./holdfast-chart";

export const DASHBOARD = "https://holdfast.example.com";

export const crdOf = (kind, group, more = {}) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${kind.toLowerCase()}s.${group}`, ...more },
  spec: {
    group,
    scope: "Namespaced",
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
  },
});

export const claimOf = (namespace, name) => ({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { namespace, name },
  spec: { storageClassName: "disk", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
});

export const podOf = (namespace, name, volume) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { namespace, name },
  spec: { containers: [{ name, image: "registry.example.com/app:1" }], volumes: [{ name: "data", ...volume }] },
});

const ACCOUNT = { namespace: "holdfast-guard", name: "holdfast-guard" };

/** A guard on one cluster of a stage, and the steps that its scenarios share. */
export function useGuard(stage, cluster = "prod-1") {
  let running;
  let chart;
  let port = 0;
  const on = () => stage.sandbox.cluster(cluster);

  const guard = {
    kubectl: (command, stdin) => on().kubectl(command.split(" "), stdin),
    helm: (command) => on().helm(command.split(" ")),
    /** Gives the guard's account the chart's permissions, or these in place of its leave to read everything. */
    permit(reading) {
      const role = chart.granted.find(({ kind, metadata }) => kind === "ClusterRole" && metadata.name === ACCOUNT.name);
      const rules = role.rules.flatMap((rule) => (reading && rule.resources.includes("*") ? reading : rule));
      return chart.apply({ ...role, rules });
    },
    async start() {
      const { dir } = stage.sandbox;
      const serving = { host: "127.0.0.1", port, certDir: join(dir, "guard"), dashboardUrl: DASHBOARD };
      running = await startGuard({
        kubeconfig: join(dir, "guard-account"),
        leaseNamespace: ACCOUNT.namespace,
        ...serving,
      });
      port = Number(new URL(running.url).port);
      return running;
    },
    async stop() {
      await running?.stop();
      running = undefined;
    },

    async addObjects(kind, group, ...names) {
      const type = { apiVersion: `${group}/v1`, kind, plural: `${kind.toLowerCase()}s` };
      for (const name of names)
        await eventually(() =>
          on().client.apply(type, { ...type, plural: undefined, metadata: { namespace: "default", name } }),
        );
      return () => on().client.list(type);
    },
    async defineCrd(kind, group, ...names) {
      const { metadata } = await on().client.create(CRDS, crdOf(kind, group));
      await eventually(() =>
        on().client.list({ apiVersion: `${group}/v1`, kind, plural: metadata.name.split(".")[0] }),
      );
      return guard.addObjects(kind, group, ...names);
    },
    async bound(namespace, name) {
      await expect.poll(async () => (await on().client.find(CLAIMS, { namespace, name }))?.status.phase).toBe("Bound");
      return on().client.get(CLAIMS, { namespace, name });
    },
    async addClaim(namespace, name, { mounted = false } = {}) {
      await on().client.create(CLAIMS, claimOf(namespace, name));
      if (mounted)
        await on().client.create(PODS, podOf(namespace, name, { persistentVolumeClaim: { claimName: name } }));
      return guard.bound(namespace, name);
    },
    setPolicy: (spec, name = "test") =>
      on().client.apply(POLICIES, { apiVersion: POLICIES.apiVersion, kind: POLICIES.kind, metadata: { name }, spec }),
    attemptsOn: async (name) =>
      (await on().client.list(ATTEMPTS)).filter(({ spec }) => (spec.release ?? spec.target.name) === name),

    /** Decides again when the plan has moved under the admin, as it does while a cluster settles. */
    decide: (verdict, title, expected = { guarded: true }) =>
      eventually(async () => stage.admin.decide(verdict, await stage.admin.seeing(title, expected))),
  };

  beforeAll(async () => {
    const { dir, kubeconfig } = stage.sandbox;
    chart = await grantAsChart(on(), ACCOUNT.namespace, { mode: "guard" });
    kubeconfigAs(readFileSync(kubeconfig, "utf8"), cluster, ACCOUNT, join(dir, "guard-account"));
    await installGuard(on().client, await eventually(guard.start), "holdfast");
  });
  afterAll(guard.stop);
  return guard;
}
