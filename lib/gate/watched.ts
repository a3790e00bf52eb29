import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { policiesIn } from "@/lib/policy/policies";
import { GATE_POLICIES } from "@/lib/policy/records";
import type { Watched } from "@/lib/store/live-source";
import type { Source } from "@/lib/store/source";
import { recordsOf } from "./holds";
import { GATE_NAME } from "./manifests";
import { DECISIONS, HOLDS, UPGRADE_HOLDS } from "./records";

const UNTIL_INSTALLED_MS = 1_000;

const DELETION_WATCHES: Watched[] = [
  { type: HOLDS, whileAbsentMs: UNTIL_INSTALLED_MS },
  { type: DECISIONS, whileAbsentMs: UNTIL_INSTALLED_MS },
  { type: VALIDATING_WEBHOOKS, fieldSelector: `metadata.name=${GATE_NAME}` },
];

const UPGRADE_WATCHES: Watched[] = [
  { type: UPGRADE_HOLDS, whileAbsentMs: UNTIL_INSTALLED_MS },
  { type: MUTATING_WEBHOOKS, fieldSelector: `metadata.name=${GATE_NAME}` },
];

/** What a store must watch, besides Fleet's objects, to know what the gate is holding. */
export const GATE_WATCHES: Watched[] = [
  ...DELETION_WATCHES,
  ...UPGRADE_WATCHES,
  { type: GATE_POLICIES, whileAbsentMs: UNTIL_INSTALLED_MS },
];

export const isRegistered = (source: Source) =>
  source.all(VALIDATING_WEBHOOKS).some(({ metadata }) => metadata.name === GATE_NAME);

/** Deleting either webhook configuration ends the holding of upgrades. */
export const holdsUpgrades = (source: Source): boolean =>
  isRegistered(source) && source.all(MUTATING_WEBHOOKS).some(({ metadata }) => metadata.name === GATE_NAME);

export const recordsIn = (source: Source) =>
  recordsOf(source.all(HOLDS), source.all(DECISIONS), source.all(UPGRADE_HOLDS), policiesIn(source));

const problemIn = (source: Source, watches: Watched[]) =>
  watches.map(({ type }) => source.problemWith(type)).find(Boolean);

/** An account that may read only what deletions need still serves for those. */
export const recordsProblem = (source: Source) => problemIn(source, DELETION_WATCHES);

export const upgradeRecordsProblem = (source: Source) => problemIn(source, [...DELETION_WATCHES, ...UPGRADE_WATCHES]);
