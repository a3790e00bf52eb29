import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { openLive } from "@/lib/cluster/open";
import { CLAIMS } from "@/lib/kube/resources";
import { GATE_POLICIES, POLICY_NAME } from "@/lib/policy/records";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { objectOf } from "../kubernetes/objects";
import { until } from "../system/wait";
import type { Sandbox } from "../types";

const RELEASE = "notes";
/** Long enough to see, and short enough for a tour. */
const COUNTDOWN_SECONDS = 5;

export const shortenCountdown = ({ management }: Sandbox) =>
  management.client.apply(
    GATE_POLICIES,
    objectOf(
      GATE_POLICIES,
      { namespace: "fleet-default", name: POLICY_NAME },
      { spec: { countdownSeconds: COUNTDOWN_SECONDS } },
    ),
  );

/** Approves the deletion of `notes` as an admin would, so that the demo has a recovery point to restore. */
export async function approveByMistake(sandbox: Sandbox) {
  const { source } = await openLive({ kubeconfig: sandbox.kubeconfig }, GATE_WATCHES);
  const dashboard = new Dashboard({ source, name: "management", live: { source, user: "admin" } });
  try {
    await until(`${RELEASE} to be approved`, async () => {
      const [row] = (await dashboard.deletions(new URLSearchParams({ q: RELEASE, state: "held" }))).rows;
      const items = row ? (await dashboard.deletion(row.id)).items : [];
      const isPlanned = items.length > 0 && items.every(({ plans }) => plans[0]?.recovery?.by === "holdfast");
      return (
        isPlanned &&
        dashboard.decide({ verdict: "approve", reason: "Nobody uses it any more", items, confirm: [RELEASE] })
      );
    });
  } finally {
    dashboard.close();
  }
  const claims = () => sandbox.cluster("prod-1").client.list(CLAIMS, { namespace: RELEASE });
  await until(`${RELEASE} to be uninstalled`, async () => !(await claims()).length);
}
