import { z } from "zod";
import { counted } from "@/lib/base/collections";
import {
  clustersSchema,
  type LabelledCluster,
  matchesCluster,
  namedListOf,
  nameSchema,
  namesAnything,
} from "./selector";

/** How a policy orders its clusters. lib/holds/rollout.ts follows a change through that order. */

const LONGEST_MINUTES = 7 * 24 * 60;
const MINUTES_ADVICE = `Give a number of minutes from 0 to ${LONGEST_MINUTES}`;

const minutes = z.number(MINUTES_ADVICE).min(0, MINUTES_ADVICE).max(LONGEST_MINUTES, MINUTES_ADVICE);

const waveSchema = clustersSchema.extend({
  name: nameSchema,
  soakMinutes: minutes.default(10),
  readyWithinMinutes: minutes.positive("Give it some time to become Ready").default(10),
});

export type Wave = z.infer<typeof waveSchema>;

/** Of the clusters that no wave names. */
export const LAST_WAVE: Wave = { name: "the rest", soakMinutes: 0, readyWithinMinutes: 0 };

export const wavesSchema = namedListOf(waveSchema, "wave").superRefine((waves, context) => {
  const at = waves.slice(0, -1).findIndex((wave) => !namesAnything(wave));
  const message = "Give its clusters or a clusterSelector. Only the last wave can take all that are left";
  if (at >= 0) context.addIssue({ code: "custom", path: [at], message });
});

export const minutesText = (minutes: number) =>
  Number.isInteger(minutes) ? counted(minutes, "minute") : counted(Math.round(60 * minutes), "second");

/** The first wave that has the cluster, counted from 0. It goes by its present labels, or a new canary would be none. */
export function waveNumberOf(waves: Wave[], { cluster, labels }: LabelledCluster) {
  const at = waves.findIndex((wave) => matchesCluster(wave, { cluster, labels: labels.slice(0, 1) }) === "yes");
  return at < 0 ? waves.length : at;
}
