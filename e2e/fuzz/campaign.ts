import fc from "fast-check";
import type { Cage, Job, Result } from "./cage";
import { type Recipe, recipes } from "./recipe";

export const spoiledInputs = (target: string, seed: number, numRuns: number): Job[] =>
  fc.sample(recipes, { seed, numRuns }).map((recipe) => ({ target, recipe }));

const withOneStepLess = (recipe: Recipe) =>
  (["edits", "damage"] as const).flatMap((steps) =>
    recipe[steps].map((_, index) => ({ ...recipe, [steps]: recipe[steps].toSpliced(index, 1) })),
  );

/**
 * Drops the steps that the fault does not need. To shrink their numbers would only choose other steps. A hang or a crash
 * has no trail, and takes too long to try again.
 */
async function shrunk(cage: Cage, job: Job, found: Result): Promise<Job & Result> {
  for (const recipe of job.recipe && found.trail ? withOneStepLess(job.recipe) : []) {
    const result = await cage.run({ ...job, recipe });
    if (result.fault === found.fault) return shrunk(cage, { ...job, recipe }, result);
  }
  return { ...job, ...found };
}

const lineOf = ({ fault, blowUp, trail = [], recipe }: Job & Result) =>
  `${fault} <- ${blowUp ?? (trail.join("; ") || JSON.stringify(recipe))}`;

/** Goes on after a fault, and gives one example of each. */
export async function runCampaign(cage: Cage, jobs: Job[]) {
  const outcomes: Record<string, number> = {};
  const faults = new Map<string, string>();
  for (const job of jobs) {
    const result = await cage.run(job);
    const { outcome = "fault", fault } = result;
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    const key = `${job.blowUp} ${fault}`;
    if (fault && !faults.has(key)) faults.set(key, lineOf(await shrunk(cage, job, result)));
  }
  return { outcomes, faults: [...faults.values()] };
}
