import { Scroller } from "@/components/ui/scroller";
import { groupBy } from "@/lib/base/collections";
import type { Matrix, MatrixRow } from "@/lib/server/views/matrix";
import { Cell } from "./cell";
import { BundleHeading, ClusterHeading, GroupHeading } from "./headings";

const LABEL = "What runs where";
const TOP = "min-w-44 border-l bg-surface px-3 py-2 align-top font-medium sm:sticky sm:top-0 sm:z-10";
const SIDE =
  "w-52 min-w-36 bg-surface px-4 py-2 align-top font-medium wrap-anywhere sm:sticky sm:left-0 sm:z-10 sm:min-w-52";
const CORNER = "caption bg-surface px-4 py-2 align-top sm:sticky sm:top-0 sm:left-0 sm:z-20";
const ROW = "scroll-my-20 -outline-offset-2 *:border-t";

interface Props {
  matrix: Matrix;
  /** The label that the clusters are grouped by. */
  label: string;
  sought: string;
  likeUrl: (cluster: string) => string;
}

const groupsOf = ({ rows }: Matrix) => [...groupBy(rows, ({ group }) => group?.value).values()];

function cellIn({ cells }: Matrix, row: MatrixRow, place: number) {
  const at = row.cells[place];
  return typeof at === "number" ? cells[at] : (at ?? undefined);
}

function ClustersDown({ matrix, label, sought, likeUrl }: Props) {
  const columns = matrix.columns.rows;
  return (
    <>
      <thead>
        <tr>
          <th scope="col" className={CORNER}>
            Cluster
          </th>
          {columns.map((column) => (
            <th key={column.id} scope="col" className={TOP}>
              <BundleHeading column={column} />
            </th>
          ))}
        </tr>
      </thead>
      {groupsOf(matrix).map((rows) => (
        <tbody key={JSON.stringify([rows[0].group?.value])}>
          {rows[0].group && (
            <tr>
              <th scope="rowgroup" colSpan={columns.length + 1} className="border-t bg-sunken py-1.5 font-semibold">
                <span className="sticky left-0 inline-block px-4">
                  <GroupHeading label={label} group={rows[0].group} />
                </span>
              </th>
            </tr>
          )}
          {rows.map((row) => (
            <tr key={row.id} data-row tabIndex={-1} className={ROW}>
              <th scope="row" className={SIDE}>
                <ClusterHeading row={row} likeUrl={likeUrl} />
              </th>
              {columns.map((column, place) => (
                <Cell key={column.id} cell={cellIn(matrix, row, place)} row={row} column={column} sought={sought} />
              ))}
            </tr>
          ))}
        </tbody>
      ))}
    </>
  );
}

function BundlesDown({ matrix, label, sought, likeUrl }: Props) {
  const isGrouped = matrix.rows.some(({ group }) => group);
  return (
    <>
      <thead>
        {isGrouped && (
          <tr>
            <td className="border-b bg-sunken" />
            {groupsOf(matrix).map(([{ id, group }, ...rest]) => (
              <th
                key={id}
                scope="col"
                colSpan={rest.length + 1}
                className="border-b border-l bg-sunken px-3 py-1.5 font-semibold"
              >
                {group && <GroupHeading label={label} group={group} />}
              </th>
            ))}
          </tr>
        )}
        <tr>
          <th scope="col" className={CORNER}>
            Bundle
          </th>
          {matrix.rows.map((row) => (
            <th key={row.id} scope="col" className={TOP}>
              <ClusterHeading row={row} likeUrl={likeUrl} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {matrix.columns.rows.map((column, place) => (
          <tr key={column.id} data-row tabIndex={-1} className={ROW}>
            <th scope="row" className={SIDE}>
              <BundleHeading column={column} />
            </th>
            {matrix.rows.map((row) => (
              <Cell key={row.id} cell={cellIn(matrix, row, place)} row={row} column={column} sought={sought} />
            ))}
          </tr>
        ))}
      </tbody>
    </>
  );
}

export function Grid({ down, ...props }: Props & { down: "bundles" | "clusters" }) {
  return (
    <Scroller label={LABEL} className="isolate sm:max-h-[calc(100dvh-11rem)]">
      <table aria-label={LABEL} className="w-full border-separate border-spacing-0 text-left">
        {down === "bundles" ? <BundlesDown {...props} /> : <ClustersDown {...props} />}
      </table>
    </Scroller>
  );
}
