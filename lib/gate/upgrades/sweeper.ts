import pLimit from "p-limit";
import { groupBy } from "@/lib/collections";
import { bundleIdOf } from "@/lib/fleet/fleet";
import { heldUpgrade } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { type Hold, isOpen } from "@/lib/holds/records";
import { addressText } from "@/lib/kube/object";
import { oncePer } from "@/lib/memo";
import { type GateContext, wakeBundle } from "../context";
import { policyInputsOf } from "../grounds";
import { type Records, standingDecision } from "../holds";
import type { Tasks } from "../tasks";
import { holdsUpgrades } from "../watched";
import { awaitedUpgrade, isInStep } from "./episodes";
import { CLEARANCE_MS, judgeUpgrade, whyItWaits } from "./judge";
import { revisionsOf, whyFleetWaits } from "./standing";
import { followDeployment, forgetIfGone } from "./tend";

const SOONEST_RETRY_MS = 250;
const LATEST_RETRY_MS = 5 * 60_000;
const PARALLEL_WRITES = 16;

/** When to repeat a step although its inputs are the same. */
interface Turn {
  inputs: string;
  since: number;
  next: number;
}

const turnFor = (last: Turn | undefined, inputs: string): Turn =>
  last?.inputs === inputs ? last : { inputs, since: Date.now(), next: 0 };

/** Each wait is as long as all those before it. */
const backingOff = ({ since }: Turn, soonestMs = SOONEST_RETRY_MS) =>
  Math.min(LATEST_RETRY_MS, Math.max(soonestMs, Date.now() - since));

function keepOnly(turns: Map<string, Turn>, wanted: { has(key: string): boolean }) {
  for (const key of turns.keys()) if (!wanted.has(key)) turns.delete(key);
}

const heldAmong = oncePer((deployments: BundleDeployment[]) => deployments.filter(heldUpgrade));

/** Follows the mutating webhook: records what it holds, plans it, and has Fleet write again what may pass. */
export class UpgradeSweeper {
  private readonly judged = new Map<string, Turn>();
  private readonly woken = new Map<string, Turn>();
  private readonly limit = pLimit(PARALLEL_WRITES);

  constructor(
    private readonly context: GateContext,
    private readonly tasks: Tasks,
  ) {}

  sweep(records: Records) {
    const { context, tasks } = this;
    const isHolding = holdsUpgrades(context.source);
    const fleet = context.source.fleet();
    const holds = new Map(records.upgrades.map((hold) => [hold.spec.target.uid, hold]));
    const recorded = records.upgrades.flatMap(
      ({ spec }) => fleet.find(BUNDLE_DEPLOYMENTS, addressText(spec.target)) ?? [],
    );
    const held = [...fleet.deployments.byNamespace.values()].flatMap(heldAmong);
    const deployments = new Map([...recorded, ...held].map((one) => [one.metadata.uid ?? "", one]));
    keepOnly(this.judged, holds);
    for (const [uid, hold] of holds) {
      if (!deployments.has(uid)) tasks.once(`forgetting ${uid}`, () => this.limit(() => forgetIfGone(context, hold)));
    }
    for (const [uid, deployment] of deployments) {
      const hold = holds.get(uid);
      const name = `the upgrade of ${deployment.metadata.namespace}/${deployment.metadata.name}`;
      if (!isInStep(hold, deployment))
        tasks.once(`recording ${name}`, () => this.limit(() => followDeployment(context, deployment)));
      else if (isHolding && isOpen(hold))
        tasks.once(`planning ${name}`, () => tasks.reporting(hold, () => this.judgeIfDue(hold, deployment, records)));
    }
    this.wakeBundles(held, holds, isHolding);
  }

  private async judgeIfDue(hold: Hold, deployment: BundleDeployment, records: Records) {
    const { context } = this;
    const { source } = context;
    const { state } = source.cluster(source.fleet().clusterIdOf(deployment));
    if (state === "connecting") return;
    const inputs = JSON.stringify([
      hold.status.episode,
      standingDecision(hold, records, Date.now())?.spec.sequence,
      policyInputsOf(hold, records, Date.now()),
      [deployment.metadata.generation, state, revisionsOf(source, deployment)],
      whyItWaits(context, hold, deployment),
    ]);
    const turn = turnFor(this.judged.get(hold.spec.target.uid), inputs);
    if (Date.now() < turn.next) return;
    const judged = await judgeUpgrade(context, hold, deployment, Date.now() - turn.since);
    const waitMs = { cleared: CLEARANCE_MS, settled: LATEST_RETRY_MS, unsettled: backingOff(turn) }[judged];
    this.judged.set(hold.spec.target.uid, { ...turn, next: Date.now() + waitMs });
  }

  /** One write wakes Fleet for all of a Bundle's deployments. It is repeated while any of them could pass and has not. */
  private wakeBundles(held: BundleDeployment[], holds: Map<string, Hold>, isHolding: boolean) {
    const fleet = this.context.source.fleet();
    const statusOf = ({ metadata }: BundleDeployment) => holds.get(metadata.uid ?? "")?.status;
    const passing = held
      .filter((one) => !isHolding || !awaitedUpgrade(one) || statusOf(one)?.phase === "Clearing")
      .filter((one) => !whyFleetWaits(fleet, one));
    const byBundle = groupBy(passing, bundleIdOf);
    keepOnly(this.woken, byBundle);
    for (const [bundle, deployments] of byBundle) {
      const inputs = deployments.map((one) => [one.metadata.uid, statusOf(one)?.clearance?.until]).join();
      const turn = turnFor(this.woken.get(bundle), inputs);
      if (Date.now() < turn.next) continue;
      this.tasks.once(`waking ${bundle}`, async () => {
        await wakeBundle(this.context, fleet.bundleOf(deployments[0]));
        this.woken.set(bundle, { ...turn, next: Date.now() + backingOff(turn, 4 * SOONEST_RETRY_MS) });
      });
    }
  }
}
