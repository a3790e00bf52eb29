import { isDeepStrictEqual } from "node:util";
import { isComposite } from "@/lib/drift/object/values";
import type { DriftFinding } from "@/lib/drift/release/finding";
import type { KubeObject } from "@/lib/kube/object";
import { childOf, setAt, valueAt } from "@/lib/kube/pointer";
import { MASKS } from "@/lib/masking/mask";
import { type Masker, mapLeaves } from "@/lib/masking/masker";

/** A file or a list can be taken although it has a secret value, as long as nobody changed that. The render needs the real one. */

/** Each line of `masked` that has a mask, with the line of `real` that it stands for. */
function linesBehind(masked: unknown, real: unknown): [string, string][] {
  if (isComposite(masked))
    return Object.entries(masked).flatMap(([key, child]) => linesBehind(child, childOf(real, key)));
  if (typeof masked !== "string" || typeof real !== "string") return [];
  const behind = real.split("\n");
  const pairs = masked.split("\n").map((line, at): [string, string] => [line, behind[at] ?? ""]);
  const fits =
    pairs.length === behind.length && pairs.every(([line, it]) => line.split(MASKS).every((part) => it.includes(part)));
  return fits ? pairs.filter(([line, it]) => line !== it) : [];
}

/**
 * The finding's live object, with those lines put back. Anyone can read a mask and type it into an object, so a line goes
 * back only into the place that had it, and only if it is masked again there.
 */
export function revealed(
  { desired, live: shown, differences }: DriftFinding,
  deployed: KubeObject | undefined,
  masker: Masker,
) {
  const live = structuredClone(shown);
  const secretLines: string[] = [];
  for (const { desiredPath, livePath } of differences) {
    const lines = new Map(linesBehind(valueAt(desired, desiredPath), valueAt(deployed, desiredPath)));
    if (!livePath || !lines.size) continue;
    const masked = valueAt(shown, livePath);
    const putBack = (text: string) => text.replace(/^.*$/gm, (line) => lines.get(line) ?? line);
    setAt(
      live,
      livePath,
      mapLeaves(masked, (leaf) => (typeof leaf === "string" ? putBack(leaf) : leaf)),
    );
    const [, again] = masker.objects(deployed, live as KubeObject);
    if (isDeepStrictEqual(valueAt(again, livePath), masked)) secretLines.push(...lines.values());
    else setAt(live, livePath, masked);
  }
  return { live, secretLines };
}
