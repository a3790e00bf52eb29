import { groupBy, present } from "@/lib/collections";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { isGone } from "@/lib/plan/ledger";
import type { Plan } from "@/lib/plan/types";
import { approvalOf } from "./approvals";
import { revoke } from "./decide";
import { APPROVALS } from "./records";

const acts = ({ objects, hooks }: Plan) => hooks.length > 0 || objects.some(({ outcome }) => isGone(outcome));

/**
 * Tells each cluster's guard what was let through at the gate, and gives a function that takes it back. A cluster with
 * no guard answers 404, or 403 to an account that was set up without one in mind.
 */
export async function passGuards(
  clientOf: (cluster: string) => KubeClient | undefined,
  plans: Plan[],
  grounds: { by: string; reason: string },
) {
  const passes = await Promise.all(
    [...groupBy(plans.filter(acts), ({ cluster }) => cluster)].map(async ([cluster, own]) => {
      const client = clientOf(cluster);
      const pass = await client?.create(APPROVALS, approvalOf(own, grounds, Date.now())).catch(ignoring(403, 404));
      return client && pass && (() => revoke(client, pass.metadata.name));
    }),
  );
  return () => Promise.all(present(passes).map((takeBack) => takeBack()));
}
