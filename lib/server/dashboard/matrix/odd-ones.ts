import semver from "semver";
import type { Running } from "@/lib/analysis/running/types";
import { groupBy, present } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { partsOfImage } from "@/lib/plan/data-stores/images";
import type { Mark, MatrixCell, MatrixChart } from "../../views/matrix";

/** Compares what one bundle runs on its clusters. */

export const { compare: inOrder } = new Intl.Collator("en", { numeric: true });

const DIFFERS = "Fleet has nothing else staged here, so the bundle's targets or values may give this cluster its own.";

/** A chart's repository may write its version with a `v`, and a fleet.yaml without. */
const chartKey = ({ name, version }: MatrixChart) => `${name} ${version.replace(/^v/, "")}`;

/** By name alone, since each region may pull the same version from a registry of its own. */
const imageVersionsOf = oncePer(({ images }: Running) => {
  const byName = groupBy(images, (image) => partsOfImage(image).name);
  const versionOf = (image: string) => {
    const { tag, digest } = partsOfImage(image);
    return present([tag ?? (!digest && "latest"), digest]).join("@");
  };
  return [...byName].map(([name, all]) => ({ name, all, version: [...new Set(all.map(versionOf))].sort().join(" ") }));
});

function newerFirst(a: string, b: string) {
  const [left, right] = [a, b].map((text) => semver.valid(text.split(" ").at(-1)));
  return (left && right && semver.rcompare(left, right)) || inOrder(b, a);
}

interface Vote {
  key: string;
  count: number;
  /** What is behind counts only where nothing else is known. */
  isCurrent: boolean;
}

/** The commonest, and of those the newest. */
function usualAmong(votes: Vote[]) {
  const current = votes.filter(({ isCurrent }) => isCurrent);
  const counts = new Map<string, number>();
  for (const { key, count } of current.length ? current : votes) counts.set(key, (counts.get(key) ?? 0) + count);
  return [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || newerFirst(a, b))[0]?.[0];
}

/** `counts` has the number of clusters for each distinct thing that one bundle runs. */
export function compared(counts: [Running, number][]) {
  const voteOf = (key: string, [{ isBehind, hasFailed, notFleets }, count]: [Running, number]) => ({
    key,
    count,
    isCurrent: !isBehind && !hasFailed && !notFleets,
  });
  const chartVotes = counts.flatMap((one) =>
    one[0].chart ? { ...voteOf(chartKey(one[0].chart), one), ...one[0] } : [],
  );
  const usualChart = usualAmong(chartVotes);
  const imageVotes = counts.flatMap((one) =>
    imageVersionsOf(one[0]).map(({ name, version }) => ({ name, ...voteOf(version, one) })),
  );
  const usualImages = new Map(
    [...groupBy(imageVotes, ({ name }) => name)].map(([name, all]) => [name, usualAmong(all)]),
  );

  function cellOf(running: Running): MatrixCell {
    const { from, state, chart, images, gap, drifted, wanted, unfinished, isBehind, hasFailed, notFleets } = running;
    const isChartOdd = Boolean(chart && chartKey(chart) !== usualChart);
    const oddImages = imageVersionsOf(running).flatMap(({ name, version, all }) =>
      version === usualImages.get(name) ? [] : all,
    );
    const differs = !isBehind && (isChartOdd || oddImages.length > 0);
    const marks = present<Mark>([
      hasFailed && "failed",
      isBehind && "behind",
      drifted.length > 0 && "drifted",
      differs && "differs",
    ]);
    const why = present([(hasFailed || isBehind || differs) && running.why, differs && notFleets]).join(" ");
    return {
      ...{ from, state, chart, images, unknown: gap?.text, isPending: gap?.isPending, marks },
      why: why || (differs ? DIFFERS : undefined),
      ...{ isChartOdd, oddImages, driftedImages: drifted, wanted, unfinished },
    };
  }

  return { usual: chartVotes.find(({ key }) => key === usualChart)?.chart, cellOf };
}
