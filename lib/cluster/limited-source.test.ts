import { expect, test } from "vitest";
import { cluster } from "@/lib/analysis/pending/world.fixture";
import { Fleet, LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { limitedSource } from "./limited-source";

test("someone with only fleet-local sees that cluster's releases, but cannot have it read whole", async () => {
  class Live {
    get state() {
      return "read";
    }
    reader() {
      return this.state;
    }
  }
  const local = cluster("local");
  const fleet = new Fleet([{ ...local, metadata: { ...local.metadata, namespace: "fleet-local" } }]);
  const access = limitedSource({ fleet: () => fleet, cluster: () => new Live() }, ["fleet-local"]).cluster(
    LOCAL_CLUSTER,
  );
  expect([access.state, access.reader()]).toEqual(["read", "read"]);
  expect(await access.read()).toHaveProperty("unread");
});
