import { GATE_POLICIES, POLICY_NAME } from "@/lib/policy/records";
import { DEFAULT_WORKSPACE } from "../fleet/layout";
import { objectOf } from "../kubernetes/objects";
import type { Sandbox } from "../types";

const spec = {
  // Long enough to see, and short enough for a tour.
  countdownSeconds: 5,
  // The demo must work on any day, so this covers a release that no step changes.
  freezes: [
    { name: "weekend", from: "0 18 * * FRI", until: "0 6 * * MON", timeZone: "Europe/Berlin", releases: ["checkout"] },
  ],
  // Only the bundle `proxy` is in both, so nothing else waits for a wave.
  waves: [
    {
      name: "data centres",
      clusterSelector: { matchLabels: { env: "prod" } },
      soakMinutes: 5,
      readyWithinMinutes: 0.5,
    },
    { name: "edge sites" },
  ],
};

export const applyPolicy = ({ management }: Sandbox) =>
  management.client.apply(
    GATE_POLICIES,
    objectOf(GATE_POLICIES, { namespace: DEFAULT_WORKSPACE, name: POLICY_NAME }, { spec }),
  );
