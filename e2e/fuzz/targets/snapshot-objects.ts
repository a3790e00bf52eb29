import assert from "node:assert";
import { groupBy } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { objectsIn } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { readSnapshot } from "@/lib/kube/snapshot-files";
import { nested } from "../blow-ups";
import { pick } from "../recipe";
import { edited, jsonOf, trail } from "../spoil";
import { orRefusal, type Target } from "../target";
import { reportsOn } from "./reports";

const CLUSTER = "fleet-default/prod-1";
const DEMO = readSnapshot("sandbox/demo/snapshot");
const [MANAGEMENT, DOWNSTREAM] = [DEMO.management, DEMO.clusters.get(CLUSTER)];
/** Each kind is as likely as any other, however many objects it has. */
const KINDS = [MANAGEMENT, DOWNSTREAM].flatMap(({ objects }) => [...groupBy(objects, ({ kind }) => kind).values()]);

interface Input {
  valid: KubeObject;
  json: string;
}

/** The demo's recording, in which Longhorn is about to go, with one object spoiled. */
export const snapshotObjects: Target<Input> = {
  make({ start, layer, edits, damage }) {
    const valid = pick(pick(KINDS, start), layer);
    trail.push(`${valid.kind} ${valid.metadata.name}`);
    const { managedFields, ...metadata } = valid.metadata;
    // Left in every time, these would draw most of the edits.
    const from = layer % 5 ? { ...valid, metadata } : valid;
    return { valid, json: jsonOf(edited(from, [...edits, ...damage])) };
  },
  async check({ valid, json }) {
    const spoiled = await orRefusal(Error, () => objectsIn(JSON.parse(json)));
    if (spoiled instanceof Error) return "refused";
    const [management, downstream] = [MANAGEMENT, DOWNSTREAM].map((inventory) => ({
      ...inventory,
      objects: inventory.objects.flatMap((object) => (object === valid ? spoiled : [object])),
    }));
    const clusters = new Map([[CLUSTER, downstream]]);
    const source = await orRefusal(InputError, () => snapshotSource({ management, clusters }));
    if (source instanceof InputError) return "refused";
    const { plans } = await reportsOn(source);
    const isReported = plans.some(({ bundle, risk }) => bundle.includes("longhorn") && risk !== "routine");
    assert(isReported, "One bad object hides the uninstall of Longhorn on every cluster");
    return "planned";
  },
  blowUps: {
    "values as deep as the limit allows": () => {
      const valid = DOWNSTREAM.objects.find(({ kind }) => kind === "Prometheus");
      return { valid, json: JSON.stringify({ ...valid, spec: { a: JSON.parse(nested(498)) } }) };
    },
  },
};
