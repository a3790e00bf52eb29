import { join } from "node:path";
import type { Command } from "../system/child";
import type { Programs } from "../system/programs";
import type { Workspace } from "../system/workspace";
import type { Credentials } from "./credentials";

/** Go's collector takes a good part of the start-up time at its default setting. */
export const LAZY_GO_GC = { GOGC: "300" };

const CONTROLLERS = [
  "garbage-collector",
  "namespace",
  "serviceaccount",
  "persistentvolume-binder",
  "persistentvolume-protection",
  "persistentvolumeclaim-protection",
  "ephemeral-volume",
  "deployment",
  "replicaset",
  "statefulset",
  "daemonset",
  "job",
  "cronjob",
  "ttl-after-finished",
];

const flags = (values: Record<string, string | number | boolean>) =>
  Object.entries(values).map(([name, value]) => `--${name}=${value}`);

export interface Host {
  workspace: Workspace;
  programs: Programs;
  credentials: Credentials;
  etcdUrl: string;
}

export async function startEtcd(workspace: Workspace, program: string) {
  const client = `http://127.0.0.1:${await workspace.freePort()}`;
  const peer = `http://127.0.0.1:${await workspace.freePort()}`;
  const args = flags({
    "data-dir": join(workspace.dir, "etcd"),
    "listen-client-urls": client,
    "advertise-client-urls": client,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    "heartbeat-interval": 50,
    "election-timeout": 250,
    "unsafe-no-fsync": true,
  });
  await workspace.serve("etcd", { program, args, env: LAZY_GO_GC }, async () => (await fetch(`${client}/health`)).ok);
  return client;
}

export const apiServer = ({ programs, credentials, etcdUrl }: Host, name: string, port: number): Command => ({
  program: programs["kube-apiserver"],
  env: LAZY_GO_GC,
  args: flags({
    "etcd-servers": etcdUrl,
    "etcd-prefix": `/${name}`,
    // The clusters share one revision counter, so compaction is left to one of them.
    "etcd-compaction-interval": name === "management" ? "5m" : "0",
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": port,
    "tls-cert-file": credentials.certFile,
    "tls-private-key-file": credentials.keyFile,
    "token-auth-file": credentials.tokenFile,
    "authorization-mode": "RBAC",
    "endpoint-reconciler-type": "none",
    "service-cluster-ip-range": "10.43.0.0/16",
    // Otherwise a chart's webhook makes it dial a cluster IP, which is some other host. No Service here has endpoints.
    "enable-aggregator-routing": true,
    "service-account-issuer": `https://${name}.sandbox.invalid`,
    "service-account-key-file": credentials.certFile,
    "service-account-signing-key-file": credentials.keyFile,
    "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
    "allow-privileged": true,
    // With it, a watch from no version needs a newer etcd. Fleet's agent watches so for drift, and fails silently.
    "feature-gates": "WatchList=false",
    "enable-priority-and-fairness": false,
    profiling: false,
  }),
});

export const controllerManager = ({ programs }: Host, kubeconfig: string): Command => ({
  program: programs["kube-controller-manager"],
  env: LAZY_GO_GC,
  args: flags({
    kubeconfig,
    controllers: CONTROLLERS.map((name) => `${name}-controller`).join(","),
    "leader-elect": false,
    "secure-port": 0,
    "kube-api-qps": 200,
    "kube-api-burst": 400,
    "pvclaimbinder-sync-period": "2s",
  }),
});
