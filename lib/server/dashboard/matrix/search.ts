import type { ClusterRunning } from "@/lib/analysis/running/running";
import { searchTerms, searchText, unique } from "@/lib/base/collections";
import { keptIn, oncePer } from "@/lib/base/memo";
import { HttpError } from "../../http-error";
import type { MATRIX_FILTERS, MatrixCell } from "../../views/matrix";
import type { Table } from "./table";

/** Each word is one bit of a number. */
const MOST_WORDS = 30;

export interface MatrixSearch {
  q?: string;
  image?: string;
  bundle?: string;
  cluster?: string;
  only?: (typeof MATRIX_FILTERS)[number];
}

/** Rows with the same `matching` array have the same `cells`. */
export type FoundRow = Table["rows"][number] & { matching: number[] };

const textOf = oncePer(({ id, labels }: ClusterRunning) =>
  searchText([id, ...Object.entries(labels).map((label) => label.join("="))]),
);

function passes({ marks, unknown }: MatrixCell, only: MatrixSearch["only"]) {
  if (only === "unknown") return Boolean(unknown);
  return only === "odd" ? marks.length > 0 : !only || marks.includes(only);
}

/** A deployment matches when each word occurs in its cluster, its bundle, its chart or its images. */
export function searched({ rows, variants }: Table, { q = "", image = "", bundle, cluster, only }: MatrixSearch) {
  const [words, imageWords] = [unique(searchTerms(q)), searchTerms(image)];
  if (words.length > MOST_WORDS) throw new HttpError(400, `A search can have at most ${MOST_WORDS} words.`);
  const everyWord = 2 ** words.length - 1;
  const wordsIn = (text: string) =>
    words.reduce((bits, word, at) => (text.includes(word) ? bits | (1 << at) : bits), 0);
  const tests = variants.map(({ at, column, cell, text, imageText }) => {
    const isInScope = !bundle || column === bundle;
    return {
      at,
      mayMatch: isInScope && passes(cell, only) && imageWords.every((word) => imageText.includes(word)),
      words: wordsIn(text),
      isUnknown: isInScope && cell.unknown,
      isPending: isInScope && cell.isPending,
    };
  });

  const searchedIn = oncePer((cells: number[]) => {
    const own = cells.map((at) => tests[at] as (typeof tests)[number]);
    const matchings = new Map<number, number[]>();
    const matchingWith = (ofCluster: number) =>
      own.filter(({ mayMatch, words }) => mayMatch && (words | ofCluster) === everyWord).map(({ at }) => at);
    return {
      unknown: own.filter(({ isUnknown }) => isUnknown).length,
      pending: own.filter(({ isPending }) => isPending).length,
      matchingWith: (ofCluster: number) => keptIn(matchings, ofCluster, () => matchingWith(ofCluster)),
    };
  });

  const found: FoundRow[] = [];
  const gaps = { unknown: 0, pending: 0 };
  for (const row of rows) {
    if (cluster && row.cluster.id !== cluster) continue;
    const ofCluster = words.length ? wordsIn(textOf(row.cluster)) : 0;
    const { unknown, pending, matchingWith } = searchedIn(row.cells);
    const matching = matchingWith(ofCluster);
    gaps.unknown += unknown;
    gaps.pending += pending;
    const isBare = !row.cells.length && ofCluster === everyWord && !imageWords.length && !bundle && !only;
    if (matching.length || isBare) found.push({ cluster: row.cluster, cells: row.cells, matching });
  }
  return { found, ...gaps };
}

/** A label's key is the user's own text, so it may be `constructor`. */
export const labelOf = ({ labels }: ClusterRunning, key: string | undefined) =>
  key !== undefined && Object.hasOwn(labels, key) ? labels[key] : undefined;
