import pLimit from "p-limit";
import { present, unique } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { isBuiltInGroup } from "@/lib/drift/schema/schema";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { type Address, isA, type Kind, type KubeObject, type Resource } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { CLAIMS, CRDS, type Crd, NAMESPACES, SECRETS } from "@/lib/kube/resources";
import { MOST_SAVED_OBJECTS } from "@/lib/plan/undo";
import { typeOfCrd } from "../guard/object-count";
import { RELEASE_NAME } from "../guard/releases";
import { LARGEST_SAVED_BYTES } from "./parts";

/** Reads the objects of a point from their cluster. */

const PARALLEL_READS = 16;
const BUILT_IN: Resource[] = [NAMESPACES, CRDS, SECRETS, CLAIMS];

export type Ref = Kind & Address;

const crdsIn = (objects: KubeObject[]) => objects.filter((object): object is Crd => isA(object, CRDS));

/** Each saved object is of a built-in type, or of a CRD that is saved with it. */
export function typesOf(saved: KubeObject[]) {
  // A forged point could otherwise have a restore create a ClusterRoleBinding.
  const custom = crdsIn(saved)
    .map(typeOfCrd)
    .filter(({ apiVersion }) => !isBuiltInGroup(apiVersion));
  const types = new Map([...BUILT_IN, ...custom].map((type) => [kindKey(type), type]));
  return (object: Kind) => {
    const type = types.get(kindKey(object));
    if (!type) throw new InputError(`A recovery point cannot hold a ${object.kind}`);
    return type;
  };
}

async function findBuiltIn(client: KubeClient, refs: Ref[]) {
  const limit = pLimit(PARALLEL_READS);
  const found = BUILT_IN.flatMap((type) =>
    refs.filter((ref) => kindKey(ref) === kindKey(type)).map((ref) => limit(() => client.find(type, ref))),
  );
  return present(await Promise.all(found));
}

/** Helm must find its own fields again. Of other objects they are only ballast. */
function trimmed(object: KubeObject): KubeObject {
  const { managedFields: _, ...metadata } = object.metadata;
  return metadata.annotations?.[RELEASE_NAME] ? object : { ...object, metadata };
}

/** These objects, their namespaces, and all objects of the CRDs among them. What has gone already has nothing to lose. */
export async function readToSave(client: KubeClient, refs: Ref[]): Promise<KubeObject[]> {
  const saved: KubeObject[] = [];
  let bytes = 0;
  function add(objects: KubeObject[]) {
    for (const object of objects.map(trimmed)) {
      saved.push(object);
      bytes += Buffer.byteLength(JSON.stringify(object));
    }
    if (saved.length > MOST_SAVED_OBJECTS || bytes > LARGEST_SAVED_BYTES)
      throw new InputError(
        `A recovery point holds at most ${MOST_SAVED_OBJECTS.toLocaleString("en")} objects and ${LARGEST_SAVED_BYTES / 2 ** 20} MiB of them, and this one would have more`,
      );
  }
  const named = await findBuiltIn(client, refs);
  add(named.filter((object) => !isA(object, CLAIMS) || object.spec?.volumeName));
  for (const crd of crdsIn(named)) for await (const { items } of client.pages(typeOfCrd(crd))) add(items);
  const namespaces = unique(present(saved.map(({ metadata }) => metadata.namespace)));
  add(
    await findBuiltIn(
      client,
      namespaces.map((name) => ({ ...NAMESPACES, name })),
    ),
  );
  return saved;
}

/** What now has the names of the saved objects. Of custom resources it may give others too. */
export async function readLive(client: KubeClient, saved: KubeObject[]): Promise<KubeObject[]> {
  const named = await findBuiltIn(
    client,
    saved.map((object) => ({ ...object, ...object.metadata })),
  );
  const lists = crdsIn(named).map((crd) => client.list(typeOfCrd(crd), { metadataOnly: true }).catch(ignoring(404)));
  return [...named, ...present(await Promise.all(lists)).flat()];
}
