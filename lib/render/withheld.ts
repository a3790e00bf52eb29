import { isDeepStrictEqual } from "node:util";
import { present, someOf } from "@/lib/base/collections";
import type { Alternative } from "./compare";
import type { LookupResolver } from "./lookup-resolver";
import type { LoadedBundle } from "./trial";
import type { Withheld, WithheldLeaf } from "./types";
import { type Start, unlessRefused } from "./unanswered";

/** What follows from giving a chart stand-ins. */

export const WITHHELD = "a value that a review withholds";

export async function otherStandIns(
  loaded: LoadedBundle,
  resolver: LookupResolver,
  { scenario }: Start,
  withheld: Withheld,
): Promise<{ alternatives: Alternative[]; doubts: string[] }> {
  const kinds = withheld.kinds();
  const { inValues } = withheld;
  if (!kinds.length && isDeepStrictEqual(withheld.values, scenario.values)) return { alternatives: [], doubts: [] };
  const other = await unlessRefused(
    resolver.answeredBy(withheld.lookup).render({ ...scenario, values: withheld.values }),
  );
  // Two stand-ins are no proof for a chart that asks what a value is. They are for one that only hands it on.
  const isBounded = !kinds.length || (other && !loaded.inspects(kinds));
  // A stand-in for a number does not tell whether that is 0, and a kustomization can select objects by a value.
  const isHandedOn = (leaves: WithheldLeaf[]) =>
    other &&
    leaves.every(({ isText }) => isText) &&
    !loaded.bundle.kustomization &&
    !loaded.inspectsValues(leaves.map(({ keys }) => keys));
  return {
    alternatives: other ? [{ deployed: other, cause: WITHHELD }] : [],
    doubts: present([
      inValues && !isHandedOn(inValues.leaves) && inValues.doubt,
      !isBounded &&
        `The chart looks up what a review withholds (${someOf(kinds)}), and may render something else with the real content.`,
    ]),
  };
}
