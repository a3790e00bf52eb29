import { groupBy } from "@/lib/collections";
import { approvalOf, type Grant } from "@/lib/guard/approvals";
import { APPROVALS } from "@/lib/guard/records";
import { DECISIONS, type Grounds, type Hold } from "@/lib/holds/records";
import { ignoring } from "@/lib/kube/errors";
import { digest } from "@/lib/plan/coverage";
import { isGone } from "@/lib/plan/ledger";
import type { Plan } from "@/lib/plan/types";
import type { LiveSource } from "@/lib/store/live-source";
import { GROUP } from "@/lib/webhook/group";

/** One approval is enough: a pass is an Approval that tells a cluster's guard what the gate lets through. */

const HOLD_LABEL = `${GROUP}/hold`;

const labelOf = ({ metadata, status }: Hold) => digest([metadata.name, status.episode]);
const acts = ({ objects, hooks }: Plan) => hooks.length > 0 || objects.some(({ outcome }) => isGone(outcome));

/** A cluster with no guard answers 404, or 403 to an account that was set up without one in mind. */
export async function givePasses(source: LiveSource, hold: Hold, plans: Plan[], grant: Grant) {
  await Promise.all(
    [...groupBy(plans.filter(acts), ({ cluster }) => cluster)].map(([cluster, own]) => {
      const pass = approvalOf(own, grant, Date.now());
      const metadata = { ...pass.metadata, labels: { [HOLD_LABEL]: labelOf(hold) } };
      return source
        .clientOf(cluster)
        ?.create(APPROVALS, { ...pass, metadata })
        .catch(ignoring(403, 404));
    }),
  );
}

/** A guard has its own policy, so it gets no pass for a harm that no person has approved. */
export async function tellGuards(source: LiveSource, hold: Hold, plans: Plan[], { kind, decision }: Grounds) {
  if (kind === "waived" || kind === "observed") return;
  const spec = source.all(DECISIONS).find((made) => made.spec.sequence === decision)?.spec;
  await givePasses(source, hold, plans, spec ?? { by: "the gate", reason: "It is routine" });
}

/** Never fails, since a cluster that is down must not stop a block. What stays there expires within the hour. */
export async function takeBackPasses(source: LiveSource, hold: Hold, clusters = hold.status.plans?.clusters ?? []) {
  await Promise.allSettled(
    clusters.map(async (cluster) => {
      const client = source.clientOf(cluster);
      const passes = await client?.list(APPROVALS, {
        labelSelector: `${HOLD_LABEL}=${labelOf(hold)}`,
        metadataOnly: true,
      });
      for (const { metadata } of passes ?? []) await client?.delete(APPROVALS, metadata).catch(ignoring(404));
    }),
  );
}
