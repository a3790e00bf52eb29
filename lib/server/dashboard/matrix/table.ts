import type { ClusterRunning } from "@/lib/analysis/running/running";
import type { Running } from "@/lib/analysis/running/types";
import { groupBy, present, searchText, sum } from "@/lib/base/collections";
import { keptIn, oncePer } from "@/lib/base/memo";
import { MARKS, type MatrixCell, type MatrixChart, type MatrixColumn } from "../../views/matrix";
import { compared, inOrder } from "./odd-ones";

const MOST_LABELS = 200;

/** One thing that a bundle runs, on however many clusters. */
export interface Variant {
  /** Its place in `Table.variants`. */
  at: number;
  column: string;
  cell: MatrixCell;
  /** The index of its worst mark in `MARKS`, or past the end. */
  rank: number;
  imageText: string;
  text: string;
}

/** The whole matrix, before any search. */
export interface Table {
  /** By name. Each of `cells` is an index into `variants`, and clusters that run the same share the array. */
  rows: { cluster: ClusterRunning; cells: number[] }[];
  variants: Variant[];
  /** Worst first. */
  columns: MatrixColumn[];
  labels: string[];
}

/** A scanner reports `docker.io/library/nginx` where a chart says `nginx`. */
function withRegistry(image: string) {
  const [first = "", ...rest] = image.split("/");
  if (!rest.length) return `docker.io/library/${image}`;
  if (first === "docker.io" && rest.length === 1) return `${image} docker.io/library/${rest[0]}`;
  return /[.:]|^localhost$/.test(first) ? image : `docker.io/${image}`;
}

const spellingsOf = (chart?: MatrixChart) => (chart ? [..."-:@"].map((mark) => chart.name + mark + chart.version) : []);

/** All that may run is found, also in a revision that failed half-way. What is only staged is not. */
const textsOf = oncePer(({ column, chart, images, drifted, unfinished }: Running) => {
  const imageText = searchText([...images, ...drifted, ...(unfinished?.images ?? [])].map(withRegistry));
  return { imageText, text: searchText([column, ...spellingsOf(chart), imageText]) };
});

function commonestLabels(clusters: ClusterRunning[]) {
  const counts = new Map<string, number>();
  for (const { labels } of clusters) for (const key in labels) counts.set(key, (counts.get(key) ?? 0) + 1);
  const commonest = [...counts].sort(([, a], [, b]) => b - a).slice(0, MOST_LABELS);
  return commonest.map(([key]) => key).sort(inOrder);
}

/** `clusters` are in the order of their names. */
export function tableOf(clusters: ClusterRunning[]): Table {
  const seen = new Map<Running, { running: Running; at: number; count: number }>();
  const cellsOf = new Map(
    [...groupBy(clusters, ({ running }) => running)].map(([list, { length }]) => [
      list,
      list.map((running) => {
        const one = keptIn(seen, running, () => ({ running, at: seen.size, count: 0 }));
        one.count += length;
        return one.at;
      }),
    ]),
  );
  const rows = clusters.map((cluster) => ({ cluster, cells: cellsOf.get(cluster.running) ?? [] }));

  const variants: Variant[] = [];
  const columns = [...groupBy(seen.values(), ({ running }) => running.column)].map(([id, all]) => {
    const { usual, cellOf } = compared(all.map(({ running, count }) => [running, count]));
    const own = all.map(({ running, at, count }) => {
      const cell = cellOf(running);
      const rank = cell.marks[0] ? MARKS.indexOf(cell.marks[0]) : MARKS.length;
      variants[at] = { at, column: id, cell, rank, ...textsOf(running) };
      return { rank, count };
    });
    const odd = sum(present(own.map(({ rank, count }) => rank < MARKS.length && count)));
    const column = { id, usual, clusters: sum(own.map(({ count }) => count)), odd };
    return { column, rank: own.reduce((worst, { rank }) => Math.min(worst, rank), Infinity) };
  });
  columns.sort((a, b) => a.rank - b.rank || b.column.clusters - a.column.clusters || inOrder(a.column.id, b.column.id));
  return { rows, variants, columns: columns.map(({ column }) => column), labels: commonestLabels(clusters) };
}
