import { join } from "node:path";
import { expect, onTestFailed, onTestFinished, test } from "vitest";
import { BIN } from "../browser/support/holdfast";
import { heldAttempt } from "./support/faults/attempts";
import { browserOf } from "./support/faults/browser";
import { heldDeletion, heldUpgrade } from "./support/faults/held";
import { heldParent } from "./support/faults/parents";
import { patiently } from "./support/faults/patience";
import { startPod } from "./support/faults/pod";
import { newRecord } from "./support/faults/record";
import { releaseOf } from "./support/faults/release";
import { CLUSTERS, startRig } from "./support/faults/rig";
import { isWriteOf, signal, stallWrite } from "./support/faults/stall";
import { startWitness } from "./support/faults/witness";
import { diceOf } from "./support/random/dice";
import { worldOf } from "./support/world";

/** Needs the folder of an older build. docs/development/faults.md describes it. */
const OLDER = process.env.OLDER_HOLDFAST && join(process.env.OLDER_HOLDFAST, "bin", "holdfast.js");

/** `step` is the write at which the older build is stopped from carrying out an approval. */
const KINDS = {
  deletion: { hold: heldDeletion, step: /^DELETE \S+\/bundledeployments\// },
  upgrade: { hold: heldUpgrade, step: /"phase":"Clearing"/ },
  crd: { hold: (round) => heldAttempt(round, "CRD"), step: /^DELETE \S+\/customresourcedefinitions\// },
};

const STATES = {
  undecided: { verdicts: [], shown: { state: "held" } },
  blocked: { verdicts: ["block"], shown: { state: "blocked", decision: { verdict: "block" } } },
  half: { verdicts: ["approve"], shown: { state: "held", approvals: { needed: 2, given: [{ verdict: "approve" }] } } },
};

/** A held change, with `by` to decide it as the first or the second of two admins. */
async function opened(scene, name, hold, cluster = "prod-1") {
  const { rig, witness, browsers } = scene;
  const isRelease = hold === heldDeletion || hold === heldUpgrade;
  const release = isRelease && releaseOf(rig, witness, { repo: name, cluster });
  if (release) await release.install();
  const subject = release || { name, marks: () => [name] };
  const browser = { ...browsers[0] };
  const held = await hold({
    ...scene,
    browser,
    release,
    subject,
    dice: { ...diceOf(name), chance: () => false },
    reach() {},
  });
  function by(admin, verdict) {
    Object.assign(browser, browsers[admin]);
    return held.admin.decide(verdict);
  }
  return { ...held, name, subject, by };
}

/** Gives the approvals that are still missing, and waits until it has gone through. */
async function approveToTheEnd(held) {
  const { approvals } = await held.admin.shown("approve");
  if (approvals?.given.length === 0) await held.by(0, "approve");
  await held.by(1, "approve");
  await patiently(`${held.name} to go through`, held.isDone);
}

async function waiting(scene, name, hold, { verdicts, shown }) {
  const held = await opened(scene, name, hold);
  await held.admin.shown("approve");
  for (const verdict of verdicts) await held.by(0, verdict);
  await expect.poll(held.admin.item).toMatchObject(shown);
  const { since } = await held.admin.item();
  return async () => {
    await expect.poll(held.admin.item).toMatchObject({ ...shown, since });
    await held.askAgain?.();
    expect(await held.isDone(), name).toBe(false);
    await approveToTheEnd(held);
  };
}

async function approved(scene, kind, { hold, step }, replaced) {
  const held = await opened(scene, `${kind}approved`, hold);
  const stopped = signal();
  scene.rig.traps.add(async (write) => {
    const isItsStep = isWriteOf(held.subject, write) && step.test(`${write.method} ${write.path} ${write.body}`);
    if (!isItsStep || write.pods[0].bin !== OLDER) return;
    stopped.give();
    return replaced.then(() => "lost");
  });
  await held.by(0, "approve");
  await held.by(1, "approve");
  await stopped.given;
  return async () => {
    // The dashboard that was to repeat an attempt's request is gone, and the approval lasts for whoever asks again.
    await held.askAgain?.();
    await patiently(`${held.name} to go through`, held.isDone);
  };
}

async function keeping(scene) {
  const { fleet } = scene.rig.sandbox;
  const held = await opened(scene, "keeping", heldDeletion, "prod-2");
  await held.admin.shown("keep");
  await fleet.stopAgent("prod-2");
  const asking = stallWrite(scene.rig, held.subject, /"keepResources":true/, "after");
  asking.letGo();
  const keep = await held.by(0, "keep");
  await asking.arrived;
  return async () => {
    await expect.poll(held.admin.item).toMatchObject({ state: "keeping" });
    await fleet.startAgent("prod-2");
    await held.kept(keep);
  };
}

test.runIf(OLDER)("what an older build holds carries on when this one replaces it", { timeout: 900_000 }, async () => {
  const record = newRecord(process.env.FAULT_LOG);
  onTestFailed(() => console.log(record.lastLines()));
  const rig = await startRig(record, OLDER);
  const second = startPod("second-admin", ["--port=0", `--kubeconfig=${rig.sandbox.kubeconfig}`], {
    bin: OLDER,
    note: record.note,
    onCrash: (text) => record.violation("crash", text),
  });
  const witness = startWitness(rig, record);
  onTestFinished(async () => {
    await Promise.all([witness.stop(), second.stop()]);
    await rig.stop();
  });
  const policy = { twoApprovers: ["data-loss"] };
  // The older build knows no count-down.
  await Promise.all([rig.install({ ...policy, countdownSeconds: undefined }), second.ready()]);
  const scene = { rig, witness, record, browsers: [browserOf(rig), browserOf({ dashboards: [second] })] };

  const kinds = Object.entries(KINDS);
  const replaced = signal();
  const checks = await Promise.all([
    ...kinds.flatMap(([kind, { hold }]) =>
      Object.entries(STATES).map(([name, state]) => waiting(scene, kind + name, hold, state)),
    ),
    waiting(scene, "uninstall", (round) => heldAttempt(round, "release"), STATES.blocked),
    waiting(scene, "cluster", (round) => heldParent(round, "Cluster"), STATES.blocked),
    keeping(scene),
  ]);
  const stopMidway = (kind) => approved(scene, kind, KINDS[kind], replaced.given);
  checks.push(...(await Promise.all(["deletion", "upgrade"].map(stopMidway))));
  // Last, and its dashboard is replaced first, or that would give up on its request by itself.
  checks.push(await stopMidway("crd"));

  // As in an upgrade of the chart, the pods go one by one, and the webhooks are registered last.
  for (const pod of [second, ...rig.pods]) {
    pod.bin = BIN;
    await pod.kill();
    await pod.ready();
  }
  replaced.give();
  await rig.install(policy);
  await worldOf(rig).afterCollection("prod-1");

  await Promise.all(checks.map((check) => check()));
  await Promise.all(CLUSTERS.map(worldOf(rig).afterCollection));
  await witness.check();
  expect(record.violations).toEqual([]);
});
