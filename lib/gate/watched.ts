import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import type { Watched } from "@/lib/store/live-source";
import type { Source } from "@/lib/store/source";
import { recordsOf } from "./holds";
import { GATE_NAME } from "./manifests";
import { DECISIONS, HOLDS, UPGRADE_HOLDS } from "./records";

const UNTIL_INSTALLED_MS = 1_000;

/** What a store must watch, besides Fleet's objects, to know what the gate is holding. */
export const GATE_WATCHES: Watched[] = [
  { type: HOLDS, whileAbsentMs: UNTIL_INSTALLED_MS },
  { type: UPGRADE_HOLDS, whileAbsentMs: UNTIL_INSTALLED_MS },
  { type: DECISIONS, whileAbsentMs: UNTIL_INSTALLED_MS },
  { type: VALIDATING_WEBHOOKS, fieldSelector: `metadata.name=${GATE_NAME}` },
];

export const isRegistered = (source: Source) =>
  source.all(VALIDATING_WEBHOOKS).some(({ metadata }) => metadata.name === GATE_NAME);

export const recordsIn = (source: Source) =>
  recordsOf(source.all(HOLDS), source.all(DECISIONS), source.all(UPGRADE_HOLDS));

export const recordsProblem = (source: Source) =>
  GATE_WATCHES.map(({ type }) => source.problemWith(type)).find(Boolean);
