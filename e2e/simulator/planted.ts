/** Bugs that the simulator must catch. Each replaces one piece of the product's text while it is bundled. */

export interface PlantedBug {
  name: string;
  file: string;
  edit: [from: string, to: string];
  /** The scenes in which it is looked for. */
  scenes: "plain" | "timed";
}

const inFile = (file: string, bugs: Record<string, PlantedBug["edit"]>) =>
  Object.entries(bugs).map(([name, edit]): PlantedBug => ({ name, file, edit, scenes: "plain" }));

const PLAIN = [
  ...inFile("lib/admission/executor.ts", {
    "A stalled leader applies its old facts to a newer hold": [
      "let hold = read;",
      'let hold = (facts.planned && read.kind === "Hold" && (await store.read(read))) || read;',
    ],
    "A write ignores the hold's resourceVersion": [
      "store.write(written)",
      'store.write({ ...written, metadata: ((hold.kind === "Hold" && (await store.read(hold))) || hold).metadata })',
    ],
    "The webhook answers without storing Begun": ["isAdmitted && !isDryRun", "false"],
  }),
  ...inFile("lib/admission/bring-decision.ts", {
    "A block is acknowledged without writing the hold": ["await steps.bringToHolds(decision);", ""],
    "A Cluster's hold is not told of a block within": ["isOpen(hold) ? limit(", "false ? limit("],
    "A rescue comes before its record": [
      "const decision = await steps.store();",
      "await steps.writeToClusters(); const decision = await steps.store();",
    ],
  }),
  ...inFile("lib/admission/gate/change.ts", {
    "A Cluster's approval beats a block within": ['if (other?.verdict !== "block") return [];', "return [];"],
  }),
  ...inFile("lib/admission/guard/decide.ts", {
    "An attempt's block is acknowledged after the deed has begun": ["&& hasBegun(status))", "&& false)"],
  }),
  ...inFile("lib/admission/guard/approvals.ts", {
    "An Approval that arrives late still counts": ["if (!name) return true;", "return true;"],
  }),
  ...inFile("lib/holds/decisions.ts", {
    "A keep goes on after an acknowledged block": ['"Keeping" ? status.newest', '"Keeping" ? undefined'],
    "A block leaves the clearance in place": ["isOverruled ? uncleared(status) : status", "status"],
  }),
  ...inFile("lib/holds/transition.ts", {
    "A leader acts before it has seen the newest block": ["observed.newest < (status.heard ?? 0)", "false"],
    "Unused passes are forgotten, and not taken back": [": status, ...effects);", ": status);"],
  }),
  ...inFile("lib/holds/clearance-reason.ts", {
    "One approval does for two": ["if (given.length >= needed)\n", "if (given.length)\n"],
    "An approval covers a plan that has grown": ["shown.get(sequence)?.outgrown", "undefined"],
    "An approval never grows old": ["if (isExpired) return", "if (false) return"],
  }),
  ...inFile("lib/holds/may-proceed.ts", {
    "A clearance never runs out": ["own && isLive(own, now) ? own : undefined", "own"],
    "A guard counts an approval that has just lapsed": ["(!passes || passes === live?.passes)", "true"],
  }),
  ...inFile("lib/holds/phases.ts", {
    "A Cluster's approval covers its deployments for ever": ["isLive(clearance, now - COVERS_FOR_MS)", "true"],
  }),
  ...inFile("lib/holds/waiting.ts", {
    "A request that was lost is awaited for ever": ["isBegun ? mayBeOnItsWay(status, observed)", "isBegun ? true"],
    "A request on its way is taken for lost": ["isBegun ? mayBeOnItsWay(status, observed)", "isBegun ? false"],
  }),
  ...inFile("lib/holds/requests.ts", {
    "A slow refusal reopens a hold whose object has gone": ["status && hasGoneThrough(status) &&", "false &&"],
  }),
  ...inFile("lib/holds/saving.ts", {
    "An approval of data loss does not count down": ["startsAt && planned.countdownMs &&", "false &&"],
    "A deletion goes on before its point is whole": ['if (progress.is === "whole")', "if (true)"],
  }),
  ...inFile("lib/admission/recovery/end.ts", {
    "A stale watch ends a point that was extended": [
      'await client.update(RECOVERY_POINTS, { ...seen, status: { ...seen.status, phase: "Ending" as const } })',
      "seen",
    ],
    "A mark that arrives after its point has ended stays": ["if (isStray) await", "if (false) await"],
  }),
  ...inFile("lib/plan/retained-volumes.ts", {
    "A volume gets its policy back while it is being bound": ["if (isBinding) return undefined;", ""],
    "An interrupted restore leaves its volume available": ["claimRef.uid || marked", "claimRef.uid"],
    "One point frees the volume of another": ["pointsMarking(volume).length > 1", "false"],
  }),
  ...inFile("lib/holds/ending.ts", {
    "A deletion is recorded before the uninstall ends": [
      "const { is, text: message } = outcome;",
      'outcome.is = "done"; const { is, text: message } = outcome;',
    ],
  }),
];

const TIMED = [
  ...inFile("lib/holds/clearing.ts", {
    "A clearance lasts into a scheduled freeze": ["planned.nextFreezeAt ?? Infinity", "Infinity"],
    "A routine change goes in a freeze": ['clearanceReason.kind !== "observed"', 'clearanceReason.kind === "approval"'],
    "An approval is old as soon as its wait ends": ["held.deferral && !deferral &&", "false &&"],
    "A wait never ends": ["changed(held, { deferral,", "changed(held, { deferral: deferral ?? held.deferral,"],
    "An approval ahead covers other content": ["!ahead || ahead.isOutgrown ||", "!ahead ||"],
    "A routine change gets round a block ahead": ["const isNew = ahead?.isBlock ?", "const isNew = false ?"],
  }),
  ...inFile("lib/holds/saving.ts", {
    "An approval grows old in a freeze": ["!deferralOf(status) &&", ""],
  }),
  ...inFile("lib/holds/deferral.ts", {
    "Breaking one scheduled freeze breaks the next": ["from <= Date.parse(broken.at)", "true"],
    "Breaking a freeze breaks one that is declared later": ["declared.sequence < broken.sequence", "true"],
  }),
  ...inFile("lib/holds/rollout.ts", {
    "A canary counts with the version before": ["clusters: markedBehind(found, newest)", "clusters: found"],
  }),
  ...inFile("lib/holds/rollout-clusters.ts", {
    "A canary need not soak": ["until > now && wave.soakMinutes", "false"],
  }),
  ...inFile("lib/holds/wave-health.ts", {
    "A soak goes on through a failure that no gate saw": ["Math.max(known, changedAt)", "known"],
    "A canary that recovers lifts the halt": ["...before, readySince:", "...before, failure: undefined, readySince:"],
  }),
  ...inFile("lib/holds/lookups.ts", {
    "An approval ahead counts after it has expired": ["!spec.until || spec.until > ahead.at", "true"],
    "A promotion or a break also serves the next change": [
      "timingsByItem(timings).get(decisionKey(metadata.name, status.episode))",
      "timingsByItem(timings).get(decisionKey(metadata.name, 1))",
    ],
  }),
  ...inFile("lib/holds/requests.ts", {
    "An approval ahead serves twice": [
      "usedAhead: usedAheadAfter(earlier),\n    wentThroughAt: earlier && wentThroughAt(earlier),",
      "",
    ],
  }),
  ...inFile("lib/holds/approvals-ahead.ts", {
    "An approval of one staged version covers another": [
      "return ahead.version === hold.status.upgrade?.target;",
      "return true;",
    ],
    "A withdrawal is not brought to the hold that has matched": [
      "holds.filter((hold) => isForDeployment(hold) &&",
      "holds.filter((hold) => false &&",
    ],
    "Pushing a change again gets round its block": ["isOpposedSince(hold, oldest.sequence, records)", "false"],
  }),
];

export const PLANTED_BUGS = [...PLAIN, ...TIMED.map((bug): PlantedBug => ({ ...bug, scenes: "timed" }))];
