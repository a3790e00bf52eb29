import { lastValueOfEach } from "@/lib/base/memo";
import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { type Records, recordsOf } from "@/lib/holds/lookups";
import { DECISIONS, HOLDS, type Hold, holdTypeOf, UPGRADE_HOLDS } from "@/lib/holds/records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import type { Resource } from "@/lib/kube/object";
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { labelsThatCount } from "@/lib/policy/cluster-labels";
import { type GatePolicies, policiesOf } from "@/lib/policy/policies";
import { GATE_POLICIES } from "@/lib/policy/records";
import { strictest } from "@/lib/policy/terms";
import type { LiveSource, Watched } from "./live-source";
import type { Source } from "./source";
import { isOnTrial, observing } from "./trial";

/** Installing defines the gate's resources before it registers the webhook, and that is watched. */
const UNTIL_INSTALLED = { whileAbsentMs: 200, isExpected: (source: Source) => isRegistered(source) };

const DELETION_WATCHES: Watched[] = [
  { type: HOLDS, ...UNTIL_INSTALLED },
  { type: DECISIONS, ...UNTIL_INSTALLED },
  { type: VALIDATING_WEBHOOKS, fieldSelector: `metadata.name=${GATE_NAME}` },
];

const UPGRADE_WATCHES: Watched[] = [
  { type: UPGRADE_HOLDS, ...UNTIL_INSTALLED },
  { type: MUTATING_WEBHOOKS, fieldSelector: `metadata.name=${GATE_NAME}` },
];

/** Whether drift is accepted. An older gate never defines the resource, so it is not asked for as often. */
export const DRIFT_WATCHES: Watched[] = [{ type: DRIFT_ACTIONS, ...UNTIL_INSTALLED, whileAbsentMs: 1_000 }];

/** What a store must watch, besides Fleet's objects, to know what the gate is holding. */
export const GATE_WATCHES: Watched[] = [
  ...DELETION_WATCHES,
  ...UPGRADE_WATCHES,
  { type: GATE_POLICIES, ...UNTIL_INSTALLED },
  ...DRIFT_WATCHES,
];

export const isRegistered = (source: Source) =>
  source.all(VALIDATING_WEBHOOKS).some(({ metadata }) => metadata.name === GATE_NAME);

/** Deleting either webhook configuration ends the holding of upgrades. */
export const holdsUpgrades = (source: Source): boolean =>
  isRegistered(source) && source.all(MUTATING_WEBHOOKS).some(({ metadata }) => metadata.name === GATE_NAME);

const lastRecords = lastValueOfEach<Records>();

export function recordsIn(source: Source) {
  const [holds, decisions, upgrades] = [source.all(HOLDS), source.all(DECISIONS), source.all(UPGRADE_HOLDS)];
  const policies = [source.all(GATE_POLICIES), source.problemWith(GATE_POLICIES), isOnTrial(source)];
  return lastRecords(source, [holds, decisions, upgrades, ...policies], () =>
    recordsOf(holds, decisions, upgrades, policiesIn(source)),
  );
}

export const momentIn = (source: Source) => ({ fleet: source.fleet(), records: recordsIn(source), now: source.now() });

const problemIn = (source: Source, watches: Watched[]) =>
  watches.map(({ type }) => source.problemWith(type)).find(Boolean);

/** An account that may read only what deletions need still serves for those. */
export const recordsProblem = (source: Source) => problemIn(source, DELETION_WATCHES);

export const upgradeRecordsProblem = (source: Source) => problemIn(source, [...DELETION_WATCHES, ...UPGRADE_WATCHES]);

export const canSee = (source: Source) => source.sync().state === "live" && !recordsProblem(source);

/** The holds that need something, each as the watch has it by its turn. */
export function* watchedHolds(source: LiveSource, type: Resource<Hold>, needs: (hold: Hold) => unknown) {
  if (type === UPGRADE_HOLDS && upgradeRecordsProblem(source)) return;
  for (const { metadata } of source.all(type).filter(needs)) {
    const hold = source.seen(type, metadata.name);
    if (hold && needs(hold) && canSee(source)) yield hold;
  }
}

/** A plan is dear, and its write would fail if the watch is behind. */
export const isCurrent = async (client: KubeClient, hold: Hold) =>
  (await client.find(holdTypeOf(hold), hold.metadata))?.metadata.resourceVersion === hold.metadata.resourceVersion;

export function policiesIn(source: Source): GatePolicies {
  const problem = source.problemWith(GATE_POLICIES);
  const stored: GatePolicies = problem
    ? { own: new Map(), otherwise: strictest(`The policies cannot be read: ${problem}`), version: "unread" }
    : policiesOf(source.all(GATE_POLICIES));
  const labelsOf = (cluster: string) => labelsThatCount(source.fleet(), cluster, source.now());
  return { ...(isOnTrial(source) ? observing(stored) : stored), labelsOf };
}
