import { explore } from "./explore";
import { replay, type Schedule, withSimulatedClock } from "./run";
import { SCENES } from "./scenes";

/** Runs many schedules, and shrinks the first that breaks an invariant. */

export interface Campaign {
  seed: number;
  schedules: number;
  scenes?: keyof typeof SCENES;
}

/** Leaves out each move, and each mishap, without which the same invariant still breaks. */
async function shrunk(schedule: Schedule, invariant: string): Promise<Schedule> {
  const { scene, moves } = schedule;
  const simpler = [
    ...moves.map((_, at) => moves.toSpliced(at, 1)).reverse(),
    ...moves.flatMap(({ actor, mishap }, at) => (mishap ? [moves.with(at, { actor })] : [])),
  ];
  for (const moves of simpler)
    if ((await replay({ scene, moves }))?.invariant === invariant) return shrunk({ scene, moves }, invariant);
  return schedule;
}

export const simulate = ({ seed, schedules, scenes = "all" }: Campaign) =>
  withSimulatedClock(async () => {
    const counts: Record<string, number> = {};
    for (let number = 0; number < schedules; number++) {
      const { schedule, broken } = await explore(SCENES[scenes], seed, number, counts);
      if (!broken) continue;
      const [shortest, trace] = [await shrunk(schedule, broken.invariant), [] as string[]];
      const { invariant, text } = (await replay(shortest, trace)) ?? broken;
      const story = [
        `Schedule ${number + 1} of seed ${seed} (${schedule.scene.name}) breaks "${invariant}": ${text}.`,
        ...trace,
      ].join("\n");
      return { counts, failure: { invariant, after: number + 1, moves: shortest.moves.length, story } };
    }
    return { counts };
  });
