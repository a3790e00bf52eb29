import { groupBy } from "@/lib/base/collections";
import { keptIn } from "@/lib/base/memo";
import { MARKS, type Matrix, type MatrixCell, type MatrixRow } from "../../views/matrix";
import { listOf } from "../list";
import { inOrder } from "./odd-ones";
import { type FoundRow, labelOf, type MatrixSearch, searched } from "./search";
import type { Table, Variant } from "./table";

const ROWS = 25;
const COLUMNS = 60;
const NAMED_CLUSTERS = 3;

export interface MatrixQuery extends MatrixSearch {
  group?: string;
  fold?: "true" | "false";
  like?: string;
  page?: string;
  columns?: string;
}

const paged = <Row extends object>(rows: Row[], page = "", pageSize: number) =>
  listOf(rows, new URLSearchParams({ page }), { words: () => [], filters: [], pageSize });

function columnsOf({ columns, variants }: Table, found: FoundRow[], page: string | undefined) {
  const isFound = new Uint8Array(variants.length);
  for (const matching of new Set(found.map((row) => row.matching))) for (const at of matching) isFound[at] = 1;
  const ids = new Set(variants.filter(({ at }) => isFound[at]).map(({ column }) => column));
  const matching = columns.filter(({ id }) => ids.has(id));
  return { ...paged(matching, page, COLUMNS), total: columns.length };
}

/** What a row shows in these columns. A cell that does not match stands as a negative number for its column. */
function shownOf(row: FoundRow, placeOf: number[], ranks: number[]) {
  const shown: number[] = [];
  let [next, rank, matches] = [0, MARKS.length as number, 0];
  for (const at of row.cells) {
    const isMatch = row.matching[next] === at;
    if (isMatch) next++;
    const place = placeOf[at] as number;
    if (place < 0) continue;
    shown.push(isMatch ? at : -1 - place);
    if (!isMatch) continue;
    matches++;
    rank = Math.min(rank, ranks[at] as number);
  }
  return { shown, rank, isShown: matches > 0 || !row.cells.length };
}

/** Clusters that lack the label come last. */
const byValue = (a: string | undefined, b: string | undefined) =>
  a === b
    ? 0
    : Number(a === undefined) - Number(b === undefined) || inOrder(a ?? "", b ?? "") || (`${a}` < `${b}` ? -1 : 1);

function viewOf(table: Table, query: MatrixQuery) {
  const { variants } = table;
  const { found, ...gaps } = searched(table, query);
  const columns = columnsOf(table, found, query.columns);
  const places = new Map(columns.rows.map(({ id }, place) => [id, place]));
  const placeOf = variants.map(({ column }) => places.get(column) ?? -1);
  const ranks = variants.map(({ rank }) => rank);
  const numbers = new Map<string, number>();
  const looks = new Map<number[], ReturnType<typeof shownOf> & { number: number }>();
  const all = found.flatMap((row) => {
    const { shown, rank, isShown, number } = keptIn(looks, row.matching, () => {
      const look = shownOf(row, placeOf, ranks);
      return { ...look, number: keptIn(numbers, look.shown.join(), () => numbers.size) };
    });
    const { cluster } = row;
    const value = labelOf(cluster, query.group);
    const key = `${number} ${cluster.access} ${cluster.isAgentAbsent}${value === undefined ? "" : ` ${value}`}`;
    return isShown ? { row, cluster, shown, rank, value, key } : [];
  });
  const model = all.find(({ cluster }) => cluster.id === query.like);
  return { clusters: query.like ? all.filter(({ key }) => key === model?.key) : all, columns, placeOf, gaps };
}

/** All that matches, on every page. */
export const foundIn = (table: Table, query: MatrixQuery) =>
  query.like ? viewOf(table, query).clusters.map(({ row }) => row) : searched(table, query).found;

/** One page of clusters against one page of bundles. Clusters that show the same there are folded into one row. */
export function pageOf(table: Table, query: MatrixQuery): Omit<Matrix, "isPending"> {
  const { group, like } = query;
  const { variants } = table;
  const { clusters, columns, placeOf, gaps } = viewOf(table, query);
  const isPaged = table.rows.length > ROWS;
  const isFolded = !like && (query.fold ? query.fold === "true" : isPaged);
  const folds = [...groupBy(clusters, ({ key, cluster }) => (isFolded ? key : cluster.id)).values()];
  // Clusters that fit on one page keep their places as they change.
  folds.sort(([a], [b]) => byValue(a.value, b.value) || (isPaged ? a.rank - b.rank : 0));

  const groups = groupBy(group ? clusters : [], ({ value }) => value);
  const groupOf = (value: string | undefined) => {
    const members = groups.get(value);
    return (
      members && { value, clusters: members.length, odd: members.filter(({ rank }) => rank < MARKS.length).length }
    );
  };
  const cells: MatrixCell[] = [];
  const sent = new Map<number, number>();
  const page = paged(folds, query.page, ROWS);
  const rows = page.rows.map((fold): MatrixRow => {
    const [{ cluster, shown, value }] = fold;
    const own: MatrixRow["cells"] = columns.rows.map(() => null);
    for (const at of shown) {
      if (at < 0) own[-1 - at] = "no-match";
      else own[placeOf[at] as number] = keptIn(sent, at, () => cells.push((variants[at] as Variant).cell) - 1);
    }
    const { id, access, isAgentAbsent, agentBundle } = cluster;
    const named = fold.slice(0, NAMED_CLUSTERS).map((one) => one.cluster.id);
    return {
      ...{ id, clusters: named, clusterCount: fold.length, access, isAgentAbsent, agentBundle },
      group: groupOf(value),
      cells: own,
    };
  });
  return {
    ...{ ...page, rows, total: table.rows.length, matchedClusters: clusters.length, isFolded },
    ...{ columns, cells, labels: table.labels, ...gaps },
  };
}
