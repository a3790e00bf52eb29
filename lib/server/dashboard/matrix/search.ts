import type { ClusterRunning } from "@/lib/analysis/running/running";
import { searchTerms, searchText, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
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
  const tests = variants.map(({ column, cell, text, imageText }) => {
    const isInScope = !bundle || column === bundle;
    return {
      mayMatch: isInScope && passes(cell, only) && imageWords.every((word) => imageText.includes(word)),
      words: wordsIn(text),
      unknown: Number(isInScope && Boolean(cell.unknown)),
      pending: Number(isInScope && Boolean(cell.isPending)),
    };
  });

  const found: FoundRow[] = [];
  const gaps = { unknown: 0, pending: 0 };
  for (const row of rows) {
    if (cluster && row.cluster.id !== cluster) continue;
    const ofCluster = words.length ? wordsIn(textOf(row.cluster)) : 0;
    const matching = row.cells.filter((at) => {
      const test = tests[at] as (typeof tests)[number];
      gaps.unknown += test.unknown;
      gaps.pending += test.pending;
      return test.mayMatch && (test.words | ofCluster) === everyWord;
    });
    const isBare = !row.cells.length && ofCluster === everyWord && !imageWords.length && !bundle && !only;
    if (matching.length || isBare) found.push({ ...row, matching });
  }
  return { found, ...gaps };
}

/** A label's key is the user's own text, so it may be `constructor`. */
export const labelOf = ({ labels }: ClusterRunning, key: string | undefined) =>
  key !== undefined && Object.hasOwn(labels, key) ? labels[key] : undefined;
