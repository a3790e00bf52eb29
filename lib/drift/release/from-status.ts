import type { ModifiedResource } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import { AUTOSCALERS } from "@/lib/kube/resources";
import { Masker } from "@/lib/masking/masker";
import { classifyPatch } from "../object/fleet-patch";
import type { Located } from "../types";
import { falseAlarm } from "./false-alarm";
import {
  claimOf,
  type DeployedObjectPair,
  type DriftFinding,
  type ObjectVerdict,
  patchOf,
  reportedRef,
  rulingOf,
} from "./finding";
import { reasonsText, withVerdict } from "./summary";

const UNSEEN = "Live values are unknown.";

function judge(subject: DeployedObjectPair, report: ModifiedResource, differences: Located[]): ObjectVerdict {
  const claim = claimOf(report);
  if (claim === "missing" && report.kind === "Job")
    return {
      state: "unknown",
      reason: `Fleet does not find this Job, which may have removed itself after finishing. ${UNSEEN}`,
    };
  if (claim === "missing") return { state: claim, reason: `Fleet does not find it. ${UNSEEN}` };
  if (claim === "not-owned") return { state: claim, reason: `Fleet finds it without this bundle's label. ${UNSEEN}` };
  if (claim === "extra")
    return {
      state: claim,
      reason: `Fleet finds it with this bundle's label, and not in the release. It may have been kept on purpose, or created by an operator. ${UNSEEN}`,
    };
  if (!differences.length)
    return { state: "unknown", reason: `Fleet reports a change, and its patch cannot be read. ${UNSEEN}` };
  if (withVerdict(differences, "drift").length)
    return { state: "modified", reason: `Fleet's patch restores declared values. ${UNSEEN}` };
  const unknown = withVerdict(differences, "unknown");
  if (unknown.length) return { state: "unknown", reason: `${reasonsText(unknown)} ${UNSEEN}` };
  return falseAlarm({ report, differences, ...rulingOf(subject) });
}

/** All that can be said of an object that Fleet reports and Holdfast cannot read. */
export function findingFromStatus(subject: DeployedObjectPair, report: ModifiedResource): DriftFinding {
  const { deployment, staleSince } = subject;
  const ref = reportedRef(report);
  const patch = patchOf(report);
  const hasAutoscaler = deployment.status?.resources?.some(
    ({ kind }) => kind === AUTOSCALERS.kind || kind === "ScaledObject",
  );
  const differences = isRecord(patch) ? classifyPatch(ref, patch, { hasAutoscaler }) : [];
  const stale = `Stale since ${staleSince}, when its agent last checked in: it may or may not still be as Fleet reported then.`;
  return {
    ...(staleSince ? { state: "unknown", reason: stale } : judge(subject, report, differences)),
    ref,
    differences: staleSince
      ? differences.map((difference) => ({ ...difference, verdict: "unknown", reason: stale }))
      : differences,
    desired: isRecord(patch) ? new Masker([]).patch(ref, patch) : undefined,
    liveKnown: false,
    isHook: false,
    fleetClaim: claimOf(report),
  };
}
