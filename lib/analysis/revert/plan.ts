import { present } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import type { LiveSource } from "@/lib/cluster/live-source";
import { withoutServerFields } from "@/lib/drift/server-fields";
import { FLEET_GROUP } from "@/lib/fleet/types";
import { KubeError } from "@/lib/kube/errors";
import { addressText, groupOf, type KubeObject } from "@/lib/kube/object";
import { maskedError } from "@/lib/masking/quoted-errors";
import { secretsOf } from "@/lib/masking/release-secrets";
import { secretData } from "@/lib/masking/secret-values";
import { textMasker } from "@/lib/masking/text";
import { isGone } from "@/lib/plan/object-outcomes";
import type { Reading } from "@/lib/plan/plan";
import { planRemoval } from "@/lib/plan/removal";
import { revertCause, revertPlan, whyNotReplaceable } from "@/lib/plan/revert";
import type { Plan } from "@/lib/plan/types";
import type { UpgradeInput } from "@/lib/plan/upgrade/plan";
import { planOn } from "../upgrade/plan-on-cluster";
import type { RevertStep } from "./step";
import type { RevertTarget } from "./target";

const LONGEST_ERROR = 500;

const secretValuesOf = ({ secrets, inspected: { desired, live } }: RevertTarget) => [
  ...secretsOf(secrets),
  ...present([desired, live]).flatMap(secretData),
];

/** The API server quotes what it refuses, and an admission webhook can quote anything. */
export function maskedFailure(error: unknown, target: RevertTarget) {
  if (!(error instanceof KubeError)) return messageOf(error);
  const text = error.message.replace(/Invalid value: ("(\\.|[^"\\])*"|[^:]*[{[][\s\S]*[}\]])/g, "Invalid value");
  return maskedError(text, secretValuesOf(target), target.inspected.desired).slice(0, LONGEST_ERROR);
}

/** To the checks, a revert is an upgrade from the release as it is on the cluster, in which one object changes. */
function asUpgrade(
  target: RevertTarget,
  { live, after }: RevertStep,
  subject: Pick<Plan, "cluster" | "bundle" | "cause">,
) {
  const { record } = target;
  const written = (objects: (KubeObject | undefined)[]) =>
    present([...target.others, ...objects].map(withoutServerFields));
  const manifest = written([live])
    .map((object) => JSON.stringify(object))
    .join("\n---\n");
  const nothing = { hooks: [], installedCrds: [], uncertain: [], unknownFields: [], doubts: [] };
  return {
    ...subject,
    release: { namespace: record.namespace ?? "", name: record.name },
    options: {},
    values: record.config ?? {},
    baseline: { record: { ...record, manifest, hooks: [] }, revision: record.version, unfinished: [] },
    rendered: { ...nothing, objects: written([after]), chart: record.chart },
    scrub: textMasker(secretValuesOf(target)),
  } satisfies UpgradeInput;
}

/** Rejects where the revert reaches further than a plan of one cluster can follow. */
export async function planRevert(source: LiveSource, target: RevertTarget, step: RevertStep): Promise<Plan> {
  const { cluster, reader, deployment, record } = target;
  const { how, live, after } = step;
  const subject = { cluster, bundle: deployment.metadata.name, cause: revertCause((live ?? after) as KubeObject) };
  let reading: Promise<Reading> | undefined;
  const read = () => (reading ??= source.cluster(cluster).read());
  const removal = live && how !== "patch" ? planRemoval({ ...subject, target: live }, await read()) : undefined;
  if (removal?.objects.some(({ apiVersion, outcome }) => isGone(outcome) && groupOf(apiVersion) === FLEET_GROUP))
    throw new InputError("Some of Fleet's own objects would go with it, which can uninstall releases elsewhere.");
  const obstacle = live && how === "replace" && whyNotReplaceable(live, await read());
  if (obstacle) throw new InputError(obstacle);
  const installed = { reader, stored: [], records: [record], isFirst: false };
  const change = after && (await planOn(asUpgrade(target, step, subject), installed, read));
  const release = addressText({ namespace: record.namespace ?? undefined, name: record.name });
  return { ...revertPlan(step, { removal, change }), ...subject, release };
}
