import { nowText } from "@/lib/base/time";
import { recordsIn } from "@/lib/cluster/gate-records";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import type { Effect } from "@/lib/holds/facts";
import { HELD_LABEL, type Hold, isOpen, kindOf } from "@/lib/holds/records";
import { ignoring, KubeError } from "@/lib/kube/errors";
import { GROUP } from "@/lib/kube/holdfast-group";
import type { KubeObject } from "@/lib/kube/object";
import type { Plan } from "@/lib/plan/types";
import type { HoldStore } from "../executor";
import { holdStoreOn } from "../hold-store";
import { makePoints, type PlanToSave } from "../recovery/make";
import { publishPlans } from "./assess";
import { type GateContext, wakeBundle } from "./context";
import { copyBeforeClearing } from "./copies/sweeper";
import { requestKeeps } from "./detach";
import { requestKeep, spareNamespaces } from "./keep";
import { givePasses, takeBackPasses } from "./passes";

/** What the facts were gathered from. Each write to the held object is on the condition that it is still like this. */
export interface Basis {
  object?: KubeObject;
  plans?: Plan[];
  toSave?: PlanToSave[];
}

function pause({ client }: GateContext, { metadata }: BundleDeployment) {
  const { uid, resourceVersion } = metadata;
  const annotations = { [`${GROUP}/paused`]: nowText() };
  return client.patch(BUNDLE_DEPLOYMENTS, metadata, {
    metadata: { uid, resourceVersion, labels: { [HELD_LABEL]: "true" }, annotations },
    spec: { paused: true },
  });
}

const decisionNumbered = ({ source }: GateContext, sequence: number | undefined) =>
  recordsIn(source).decisions.find(({ spec }) => spec.sequence === sequence)?.spec;

function perform(context: GateContext, effect: Effect, hold: Hold, { object, plans = [] }: Basis) {
  const { client, source } = context;
  const { target } = hold.spec;
  const deployment: BundleDeployment | undefined = kindOf(hold) === "request" ? undefined : object;
  switch (effect.do) {
    case "pause":
      return deployment && pause(context, deployment);
    case "wake-bundle":
      return deployment && wakeBundle(context, source.fleet().bundleOf(deployment));
    case "store-plans":
      // Most deployments are only ever installed, and that has no plan.
      return (plans.length || hold.status.episode > 1 || !hold.status.upgrade) && publishPlans(context, hold, plans);
    case "copy-version":
      return copyBeforeClearing(context, hold);
    case "deploy-keep":
      return deployment && requestKeep(context, deployment, effect.deploymentID);
    case "deploy-keeps":
      return object && requestKeeps(context, hold, object, plans);
    case "spare-namespaces":
      return object && spareNamespaces(context, hold, object);
    case "give-passes": {
      const { decision, recovery } = effect.clearanceReason;
      const grant = decisionNumbered(context, decision) ?? { by: "the gate", reason: "It is routine" };
      // Of a cluster that the gate could not read, it has made no point.
      const isSaved = recovery === "none" || plans.every(({ basis }) => basis === "cluster");
      return givePasses(source, effect.passes, plans, { ...grant, recoveryDays: isSaved ? 0 : undefined });
    }
    case "take-back-passes":
      return takeBackPasses(source, effect.passes);
    case "delete": {
      const preconditions = { uid: target.uid, resourceVersion: deployment?.metadata.resourceVersion };
      return client.delete(target, target, { preconditions }).catch(ignoring(404));
    }
  }
}

/** The last event, if it is new since `began` and tells of a lapse or of what became of the hold. */
function lineOf(hold: Hold, began: string) {
  const { kind, namespace, name } = hold.spec.target;
  const what = hold.status.upgrade ? `Upgrade of ${namespace}/${name}` : `${kind} ${name}`;
  const event = hold.status.events.at(-1);
  return event && event.at >= began && (event.kind === "lapsed" || !isOpen(hold)) ? `${what}: ${event.text}` : "";
}

/** Once the Lease is lost, whatever was gathered may be as old as the pause that lost it. */
export function gateHoldStore(context: GateContext, basis: Basis = {}): HoldStore {
  const stored = holdStoreOn(context.client);
  const began = nowText();
  let logged = "";
  const whileLeading = () => {
    if (context.stopping.aborted) throw new KubeError(409, "This replica is no longer the leader");
  };
  return {
    ...stored,
    async write(hold) {
      whileLeading();
      const written = await stored.write(hold);
      const line = lineOf(written, began);
      if (line && line !== logged) context.log(line);
      logged = line;
      return written;
    },
    async perform(effect, hold) {
      if (effect.do !== "take-back-passes") whileLeading();
      await perform(context, effect, hold, basis);
    },
    makePoints(points) {
      whileLeading();
      const grantor = decisionNumbered(context, points.decision) ?? { reason: "The policy needed no approval" };
      return makePoints(points, basis.toSave ?? [], grantor);
    },
  };
}
