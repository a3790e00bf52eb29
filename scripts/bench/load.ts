import pLimit from "p-limit";
import type { BareServer } from "@/e2e/scenarios/support/bare-server";
import { FLEET_RESOURCES } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { installCrds } from "@/sandbox/kubernetes/crds";
import { STAND_IN_CRDS } from "@/sandbox/stand-in/crds";
import { clusterObjects, workspaceObjects } from "./fleet";

async function createInOrder(client: KubeClient, objects: KubeObject[]) {
  const types: Resource[] = [NAMESPACES, ...FLEET_RESOURCES];
  for (const object of objects) await client.create(types.find((type) => isA(object, type)) as Resource, object);
}

/** With no subresource for the status, one write stores a whole object. */
const withoutSubresources = <T>(crd: T): T =>
  JSON.parse(JSON.stringify(crd, (key, value) => (key === "subresources" ? undefined : value)));

/** Stores the made-up workspace. The function that it gives adds clusters, by their numbers. */
export async function startFleet({ client, workspace }: BareServer) {
  await installCrds(client, STAND_IN_CRDS.map(withoutSubresources), workspace.signal);
  await createInOrder(client, workspaceObjects());
  const limit = pLimit(8);
  return (clusters: number[]) => Promise.all(clusters.map((one) => limit(createInOrder, client, clusterObjects(one))));
}
