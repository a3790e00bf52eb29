import assert from "node:assert";
import type { Job, Result } from "./cage";
import { trail } from "./spoil";
import { admission } from "./targets/admission";
import { archive } from "./targets/archive";
import { bundle } from "./targets/bundle";
import { release } from "./targets/release";
import { scalars } from "./targets/scalars";
import { snapshotFiles } from "./targets/snapshot-files";
import { snapshotObjects } from "./targets/snapshot-objects";
import { values } from "./targets/values";

/** The process in the cage. It runs one input at a time. */

const TARGETS = { admission, archive, bundle, release, scalars, snapshotFiles, snapshotObjects, values };
const inherited = () => [Object, Array].flatMap(({ prototype }) => Reflect.ownKeys(prototype));
const INHERITED = inherited();

async function run({ target: name, recipe, blowUp }: Job): Promise<Result> {
  const { make, check, blowUps, slowBlowUps } = TARGETS[name];
  trail.length = 0;
  try {
    const outcome = await check(recipe ? make(recipe) : { ...blowUps, ...slowBlowUps }[blowUp]());
    assert.deepEqual(inherited(), INHERITED, "A prototype is polluted");
    return { outcome };
  } catch (error) {
    const place = error.stack?.match(/\b(lib|e2e)\/[\w/.-]+\.ts:\d+/)?.[0];
    return { fault: `${error.name}: ${error.message.split("\n")[0].slice(0, 160)} (${place})`, trail };
  }
}

process.on("message", async (job: Job) => process.send({ ...(await run(job)), rss: process.resourceUsage().maxRSS }));
process.on("disconnect", () => process.exit());
process.send(
  Object.fromEntries(
    Object.entries(TARGETS).map(([name, { blowUps, slowBlowUps = {} }]) => [
      name,
      { quick: Object.keys(blowUps), slow: Object.keys(slowBlowUps) },
    ]),
  ),
);
