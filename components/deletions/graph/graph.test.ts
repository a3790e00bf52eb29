import { expect, it } from "vitest";
import type { PlannedObject } from "@/lib/plan/types";
import { combinePlans } from "../plan/combined-plan";
import { GIB, itemOf, planned, storageChain } from "../plan/items.fixture";
import { graphOf, MOST_NODES } from "./graph";
import { layOut } from "./layout";

const graph = (objects: PlannedObject[], clusters = ["a"]) =>
  graphOf(combinePlans(clusters.map((cluster) => itemOf("longhorn", cluster, { objects }))));

it("leads from the release through the driver and the volume to the workload", () => {
  expect(graph([...storageChain(), planned("ConfigMap shop/kept", "kept")])).toMatchObject([
    { id: "0", title: "longhorn", sources: [] },
    { id: "1", title: "CSIDriver", outcome: "deleted", sources: ["0"] },
    { id: "2", title: "db-data", size: "1 GiB", outcome: "destroyed", sources: ["1"] },
    { id: "3", title: "shop/db", outcome: "broken", sources: ["2"] },
  ]);
});

it("stays small for 200 clusters, keeps the largest volumes in view, and accounts for the rest", () => {
  const objects = Array.from({ length: 10 }, (_, index) =>
    storageChain(`db${index}`, (index + 1) * GIB).slice(index === 0 ? 0 : 1),
  ).flat();
  const nodes = graph(
    objects,
    Array.from({ length: 200 }, (_, index) => `c${index}`),
  );
  const volumes = nodes.filter(({ stage }) => stage === 2);
  expect(nodes).toHaveLength(2 + 2 * MOST_NODES);
  expect(volumes[0]).toMatchObject({ title: "db9-data", detail: "shop, 200 clusters", size: "2 TiB" });
  expect(volumes.at(-1)).toMatchObject({ title: "800 more volumes", size: "2 TiB" });
});

it("links a volume to every release that destroys it, and sizes it once", () => {
  const items = ["longhorn", "longhorn-crd"].map((name) => itemOf(name, "a", { objects: storageChain() }));
  const volumes = graphOf(combinePlans(items)).filter(({ stage }) => stage === 2);
  expect(volumes).toMatchObject([{ size: "1 GiB", sources: ["2", "3"] }]);
});

it("carries an edge that skips a stage along a lane", () => {
  const service = planned("Service system/webhook", "deleted");
  const webhook = planned("ValidatingWebhookConfiguration checks", "broken", { because: service });
  const [, , follows, breaks] = layOut(graph([...storageChain(), service, webhook]));
  const lane = follows?.slots.find(({ node }) => !node);
  const target = breaks?.slots.find(({ node }) => node?.title === "checks");
  expect(breaks?.edges).toContainEqual(expect.objectContaining({ from: lane?.y, to: target?.y }));
  expect(breaks?.edges).toHaveLength(2);
});
