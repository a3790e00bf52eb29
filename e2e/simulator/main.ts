import { parseArgs } from "node:util";
import { bundled } from "./bundle";
import { PLANTED_BUGS } from "./planted";

/** `npm run simulate`. docs/development/simulator.md describes it. */

const { values } = parseArgs({
  options: {
    schedules: { type: "string", default: "100000" },
    seed: { type: "string", default: "1" },
    planted: { type: "boolean" },
    bug: { type: "string" },
    scenes: { type: "string", default: "all" },
  },
});
const campaign = { schedules: Number(values.schedules), seed: Number(values.seed) };
if (!Number.isInteger(campaign.seed) || !Number.isInteger(campaign.schedules) || campaign.schedules < 1)
  throw new Error("--seed takes a whole number, and --schedules one above 0");

const scenes = (["all", "plain", "timed"] as const).find((name) => name === values.scenes);
if (!scenes) throw new Error("--scenes takes all, plain or timed");

async function catchesEachPlantedBug(part = "") {
  const bugs = PLANTED_BUGS.filter((bug) => bug.name.includes(part) && [bug.scenes, "all"].includes(values.scenes));
  let caught = 0;
  console.log("| Planted bug | Schedules | Invariant | Moves |\n|---|---|---|---|");
  for (const bug of bugs) {
    const { failure } = await (await bundled(bug)).simulate({ ...campaign, scenes: bug.scenes });
    const { after = "", invariant = "NOT CAUGHT", moves = "" } = failure ?? {};
    console.log(`| ${bug.name} | ${after} | ${invariant} | ${moves} |`);
    if (failure && part) console.log(failure.story);
    if (failure) caught++;
  }
  return caught > 0 && caught === bugs.length;
}

async function breaksNothing() {
  const { counts, failure } = await (await bundled()).simulate({ ...campaign, scenes });
  for (const [what, times] of Object.entries(counts).sort()) console.log(`${times}`.padStart(10), what);
  const seconds = Math.round(process.cpuUsage().user / 1e6);
  console.log(failure?.story ?? `${campaign.schedules} schedules broke no invariant, in ${seconds} s of CPU time.`);
  return !failure;
}

const isGood = await (values.planted || values.bug ? catchesEachPlantedBug(values.bug) : breaksNothing());
process.exitCode = isGood ? 0 : 1;
