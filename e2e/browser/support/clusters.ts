import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { AppsV1Api, CoreV1Api, KubeConfig } from "@kubernetes/client-node";
import { findPrograms } from "../../../sandbox/system/programs";
import { demo } from "./test";

/** Asks the demo's API server directly, so that the answer does not depend on Holdfast. */
export async function contentsOf(cluster: string, namespace: string) {
  const config = new KubeConfig();
  config.loadFromFile(demo.kubeconfig);
  config.setCurrentContext(cluster);
  const core = config.makeApiClient(CoreV1Api);
  const [records, deployments, claims] = await Promise.all([
    core.listNamespacedSecret({ namespace, labelSelector: "owner=helm,status=deployed" }),
    config.makeApiClient(AppsV1Api).listNamespacedDeployment({ namespace }),
    core.listNamespacedPersistentVolumeClaim({ namespace }),
  ]);
  return {
    releases: records.items.map(({ metadata }) => metadata?.labels?.name),
    deployments: deployments.items.map(({ metadata }) => metadata?.name),
    claims: claims.items.map(({ metadata }) => metadata?.name),
  };
}

export async function kubectl(cluster: string, ...args: string[]) {
  const programs = await findPrograms(() => {});
  const flags = [`--kubeconfig=${demo.kubeconfig}`, `--context=${cluster}`];
  return (await promisify(execFile)(programs.kubectl, [...flags, ...args])).stdout;
}

export async function helm(cluster: string, ...args: string[]) {
  const programs = await findPrograms(() => {});
  await promisify(execFile)(programs.helm, [`--kubeconfig=${demo.kubeconfig}`, `--kube-context=${cluster}`, ...args]);
}
