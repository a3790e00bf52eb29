import { describe, expect, it } from "vitest";
import type { Plan, UpgradeFacts } from "@/lib/plan/types";
import { combinePlans } from "./combined-plan";
import { countOrLowerBound, describeImpact } from "./impact";
import { GIB, itemOf, planned, storageChain } from "./items.fixture";
import { filterRows, objectRowsOf } from "./object-rows";

const longhorn = (cluster: string) => itemOf("longhorn", cluster, { objects: storageChain() });

describe("blastOf", () => {
  it("counts a claim and its volume once, under the claim's name", () => {
    const { volumes, impact } = combinePlans([longhorn("a")]);
    expect(impact).toMatchObject({ volumes: 1, bytes: GIB, workloads: 1 });
    expect(volumes).toMatchObject([{ lead: { name: "db-data" }, workloads: [{ name: "db" }] }]);
  });

  it("counts an object once for each cluster, however many releases reach it", () => {
    const crds = itemOf("longhorn-crd", "a", { objects: storageChain() });
    expect(combinePlans([longhorn("a"), crds, longhorn("b")]).impact).toMatchObject({ volumes: 2, bytes: 2 * GIB });
  });

  it("gives an object the worst of its outcomes", () => {
    const items = (["kept", "deleted"] as const).map((outcome) =>
      itemOf(outcome, "a", { objects: [planned("Service web/web", outcome)] }),
    );
    expect(combinePlans(items).effects).toMatchObject([{ outcome: "deleted" }]);
  });

  it("counts the same data once, whichever way each release reaches it", () => {
    const storage = { volume: "pv", bytes: GIB };
    const backing = planned("Volume longhorn-system/pv", "destroyed", { storage });
    const claim = planned("PersistentVolumeClaim shop/data", "destroyed", { storage });
    const { impact } = combinePlans([
      itemOf("shop", "a", { objects: [claim] }),
      itemOf("longhorn", "a", { objects: [backing] }),
    ]);
    expect(impact).toMatchObject({ volumes: 1, bytes: GIB });
  });

  it("puts a workload on every claim that it mounts", () => {
    const db = planned("StatefulSet shop/db", "broken");
    const claim = (name: string, mountedBy = [db]) =>
      planned(`PersistentVolumeClaim shop/${name}`, "destroyed", { mountedBy });
    const { volumes } = combinePlans([
      itemOf("longhorn", "a", { objects: [claim("data"), claim("logs"), claim("spare", []), db] }),
    ]);
    expect(volumes.map(({ lead, workloads }) => [lead.name, workloads.length])).toEqual([
      ["data", 1],
      ["logs", 1],
      ["spare", 0],
    ]);
  });

  it("says what several clusters share once", () => {
    const items = ["a", "b"].map((cluster) => itemOf("web", cluster, { notes: ["Drift is not corrected"] }));
    expect(combinePlans(items).notes).toMatchObject([{ clusters: ["fleet-default/a", "fleet-default/b"] }]);
  });

  it.each([{ unknowns: ["forbidden"] }, { basis: "status" as const }, { objects: [planned("Job a/b", "unknown")] }])(
    "never presents %j as deleting nothing",
    (plan) => {
      const { impact, incomplete } = combinePlans([itemOf("web", "a", plan)]);
      expect(describeImpact(impact, incomplete)).toBe("What it deletes is unknown");
      expect(countOrLowerBound(impact.volumes, incomplete)).toBe("Unknown");
    },
  );
});

describe("the reasons of an upgrade", () => {
  const upgrade = (cluster: string, plan: Partial<Plan>, facts: Partial<UpgradeFacts>) =>
    itemOf("db", cluster, {
      action: "upgrade",
      upgrade: { key: "", parts: [], unchanged: 0, warnings: [], ...facts },
      ...plan,
    });
  const renamed = { warnings: [{ code: "release-renamed" as const, text: "It is renamed." }] };

  it("has a warning that many clusters share once, with its fix", () => {
    const warnings = [{ code: "data-version" as const, text: "It jumps.", fix: "Migrate first." }];
    expect(combinePlans(["a", "b"].map((cluster) => upgrade(cluster, {}, { warnings }))).warnings).toMatchObject([
      { value: warnings[0], clusters: ["fleet-default/a", "fleet-default/b"] },
    ]);
  });

  it("tells a routine rename from one that uninstalls", () => {
    const routine = upgrade("a", { risk: "routine" }, renamed);
    expect(combinePlans([routine])).toMatchObject({ warnings: [], notices: [{ value: "It is renamed." }] });
    expect(combinePlans([routine, itemOf("db", "a")])).toMatchObject({ warnings: [{}], notices: [], isRoutine: false });
  });

  it("does not call a routine plan unknown for lack of a route", () => {
    const item = upgrade("a", { risk: "routine", basis: "status" }, { checked: ["It only adds."] });
    expect(combinePlans([item])).toMatchObject({
      incomplete: false,
      checked: [{ value: "It only adds." }],
      unseen: [],
    });
  });
});

describe("objectRowsOf", () => {
  it("folds a volume into its claim's row, and still finds it by kind and name", () => {
    const rows = objectRowsOf(combinePlans([longhorn("a")]));
    expect(rows.map(({ kind }) => kind)).toEqual(["PersistentVolumeClaim", "CSIDriver", "StatefulSet"]);
    expect(filterRows(rows, { kind: "PersistentVolume", q: "PV-DB" })).toMatchObject([{ name: "db-data" }]);
    expect(filterRows(rows, { outcome: "broken" })).toMatchObject([{ name: "db" }]);
  });

  it("gives a retained volume its own row, and the size only once", () => {
    const storage = { volume: "pv", bytes: GIB };
    const claim = planned("PersistentVolumeClaim shop/data", "deleted", { storage });
    const objects = [claim, planned("PersistentVolume pv", "kept", { because: claim, storage })];
    const rows = objectRowsOf(combinePlans([itemOf("shop", "a", { objects })]));
    expect(rows.map((row) => [row.outcome, row.storage?.bytes])).toEqual([
      ["deleted", GIB],
      ["kept", undefined],
    ]);
  });
});
