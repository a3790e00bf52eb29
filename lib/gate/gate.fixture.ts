import { HOLDS } from "@/lib/holds/records";
import { HoldStore } from "./hold-store";

/** A gate's context with one hold, which is stored in memory. */
export function gateWith(status, { client, source }) {
  const target = { kind: "Cluster", name: "shop", uid: "1" };
  const gate = {
    hold: { metadata: { name: "shop" }, spec: { target }, status: { episode: 1, events: [], ...status } },
  };
  const holds = new HoldStore({
    find: async (type) => (type === HOLDS ? gate.hold : client.find()),
    update: async (_, hold) => (gate.hold = hold),
  });
  return Object.assign(gate, { context: { client, source: { all: () => [], ...source }, holds, log() {} } });
}
