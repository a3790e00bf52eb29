import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Cage, type Job } from "./cage";
import { runCampaign, spoiledInputs } from "./campaign";

const seed = Number(process.env.FUZZ_SEED ?? 1);
const scale = Number(process.env.FUZZ_SCALE ?? 1);
const isLong = scale > 1;

/** `reaches` shows that the inputs get as far as both a result and a refusal. */
const TARGETS = [
  { target: "scalars", runs: 500, reaches: ["number", "string", "refused"] },
  { target: "values", runs: 150, reaches: ["read", "refused"] },
  { target: "release", runs: 60, reaches: ["planned", "partly unreadable", "corrupt"] },
  { target: "bundle", runs: 150, reaches: ["loaded", "refused"] },
  { target: "archive", runs: 100, reaches: ["unpacked", "refused"] },
  { target: "admission", runs: 200, reaches: ["refused", "held", "turned away"] },
  { target: "snapshotFiles", runs: 30, reaches: ["planned", "refused"] },
  { target: "snapshotObjects", runs: 10, reaches: ["planned", "refused"] },
];

const cage = new Cage();
beforeAll(() => cage.open(), 0);
afterAll(() => cage.close());

async function outcomesOf(title: string, jobs: Job[]) {
  const { outcomes, faults } = await runCampaign(cage, jobs);
  if (isLong) console.log(`${title}: ${jobs.length} inputs`, JSON.stringify(outcomes));
  expect(faults.join("\n")).toBe("");
  return Object.keys(outcomes);
}

// The cage's watchdog takes the place of a timeout.
describe.for(TARGETS)("$target", { timeout: 0 }, ({ target, runs, reaches }) => {
  test("withstands spoiled inputs", async () => {
    const outcomes = await outcomesOf(`${target}, seed ${seed}`, spoiledInputs(target, seed, runs * scale));
    expect(outcomes).toEqual(expect.arrayContaining(reaches));
  });

  test("withstands blow-ups", async () => {
    const { quick, slow } = cage.blowUps[target];
    const jobs = [...quick, ...(isLong ? slow : [])].map((blowUp) => ({ target, blowUp }));
    await outcomesOf(`${target}, blow-ups`, jobs);
  });
});
