import { expect, it } from "vitest";
import { overlapTexts } from "@/components/deletions/decision/overlaps";
import { GIB, itemOf, planned, storageChain } from "@/components/deletions/plan/items.fixture";
import { withOverlaps } from "./overlaps";

const [, ...volume] = storageChain("db", 200 * GIB);
const chart = itemOf("longhorn", "prod", { objects: [planned("DaemonSet l/manager", "deleted"), ...volume] });
const crds = itemOf("longhorn-crd", "prod", { objects: [planned("CustomResourceDefinition v", "deleted"), ...volume] });
const elsewhere = itemOf("longhorn-crd", "test", { objects: volume });

const said = (selected, others, deed) => overlapTexts(withOverlaps(selected, [...selected, ...others]), deed);

it.each(["held", "blocked", "keeping", "kept"])(
  "warns that a %s chart does not survive its CRDs' approval",
  (state) => {
    expect(said([crds], [{ ...chart, state }], "going")).toEqual([
      "longhorn-crd destroys 1 volume (200 GiB) on prod even if longhorn is kept or blocked.",
    ]);
  },
);

it.each(["held", "approved", "not-held"])("warns that keeping the chart saves nothing from %s CRDs", (state) => {
  expect(said([chart], [{ ...crds, state }], "spared")).toEqual([
    "longhorn-crd destroys 1 volume (200 GiB) on prod even if longhorn stays.",
  ]);
});

it("says nothing when both meet the same fate, or are on different clusters", () => {
  expect(said([chart, crds], [], "going")).toEqual([]);
  expect(said([crds], [{ ...chart, state: "approved" }], "going")).toEqual([]);
  expect(said([chart], [{ ...crds, state: "blocked" }], "spared")).toEqual([]);
  expect(said([chart], [elsewhere], "spared")).toEqual([]);
});
