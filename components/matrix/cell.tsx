import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { CappedList } from "@/components/ui/capped-list";
import { Link } from "@/components/ui/link";
import { capitalise, clusterName } from "@/components/ui/text/format";
import { searchTerms } from "@/lib/base/collections";
import type { MatrixCell, MatrixColumn, MatrixRow } from "@/lib/server/views/matrix";
import { chartText, isAgents, MARK_LOOKS, shortImage, UNKNOWN_LOOK } from "./looks";

const MOST_IMAGES = 2;

interface Props {
  cell: MatrixCell | "no-match" | undefined;
  row: MatrixRow;
  column: MatrixColumn;
  /** The text that was searched for. */
  sought: string;
}

const Image = ({ image }: { image: string }) => (
  <span title={image} className="font-mono">
    {shortImage(image)}
  </span>
);

/** What is odd or was searched for comes first, and is never behind "Show more". */
function Images({ cell: { images, oddImages }, sought }: { cell: MatrixCell; sought: string }) {
  const words = searchTerms(sought).map((word) => word.replace(/^.*\//, ""));
  const leads = (image: string) =>
    oddImages.includes(image) || words.some((word) => image.toLowerCase().includes(word));
  const first = images.filter(leads);
  const most = Math.max(first.length, images.length === MOST_IMAGES + 1 ? images.length : MOST_IMAGES);
  return (
    <CappedList key={most} values={[...first, ...images.filter((image) => !leads(image))]} most={most}>
      {(image) => (
        <li key={image} className={oddImages.includes(image) ? "font-semibold text-ink" : undefined}>
          <Image image={image} />
          {oddImages.includes(image) && <span className="sr-only"> (not the usual version)</span>}
        </li>
      )}
    </CappedList>
  );
}

/** What does not run, or runs beside the release, always has its own line and word. */
function Besides({ cell, column }: { cell: MatrixCell; column: MatrixColumn }) {
  const { chart, images, driftedImages, wanted, unfinished } = cell;
  const isNew = wanted && ![chart, unfinished?.chart].some((other) => other?.version === wanted.version);
  const attempted = unfinished?.images.filter((image) => !images.includes(image)) ?? [];
  return (
    <>
      {driftedImages.map((image) => (
        <p key={image} className="text-ink">
          Live: <Image image={image} />
        </p>
      ))}
      {isNew && <p className="text-ink">Wanted: {chartText(wanted, column.usual)}</p>}
      {unfinished && (
        <div>
          <p className="text-ink">
            {capitalise(unfinished.status.replace("-", " "))}:{" "}
            {unfinished.chart ? chartText(unfinished.chart, column.usual) : "the newest revision"}
          </p>
          {attempted.map((image) => (
            <p key={image}>
              May also run <Image image={image} />
            </p>
          ))}
        </div>
      )}
    </>
  );
}

function versionText({ state, chart, marks, isPending }: MatrixCell, { usual }: MatrixColumn) {
  // Beside that mark, a bare version would read as the one that failed.
  if (chart) return `${marks.includes("failed") ? "Still " : ""}${chartText(chart, usual)}`;
  if (state === "plain") return "No chart";
  if (state === "not-installed") return "Not installed";
  return isPending ? "Reading…" : "Version unknown";
}

function Empty({ isDeployed }: { isDeployed: boolean }) {
  return (
    <td className="border-l px-3 py-2 align-top text-xs text-muted">
      {isDeployed ? "No match" : <span aria-hidden>–</span>}
      {!isDeployed && <span className="sr-only">Not deployed</span>}
    </td>
  );
}

export function Cell({ cell, row, column, sought }: Props) {
  if (!cell || cell === "no-match") return <Empty isDeployed={Boolean(cell)} />;
  const { state, marks, why, unknown, isPending } = cell;
  const bundle = isAgents(column.id) ? (row.agentBundle ?? column.id) : column.id;
  const looks = marks.filter((mark) => mark !== "behind" || !marks.includes("failed")).map((mark) => MARK_LOOKS[mark]);
  return (
    <td data-tone={looks[0]?.tone} className={`border-l px-3 py-2 align-top ${looks[0] ? "bg-tone-soft" : ""}`}>
      <div className={`space-y-0.5 wrap-anywhere ${why || unknown ? "min-w-52" : "min-w-36"} max-w-80`}>
        <div className="flex flex-wrap items-center gap-x-1.5 gap-y-1">
          <Link
            className={`link tabular-nums ${cell.isChartOdd ? "font-semibold" : ""}`}
            href={urls.deployment(bundle, row.id)}
            title={`${bundle.split("/").at(-1)} on ${clusterName(row.id)}`}
          >
            {versionText(cell, column)}
          </Link>
          {looks.map((look) => (
            <Badge key={look.label} {...look} />
          ))}
          {unknown && !isPending && state !== "unknown" && (
            <Badge {...UNKNOWN_LOOK} label={cell.images.length ? "Images uncertain" : "Images unknown"} />
          )}
        </div>
        <div className="space-y-0.5 text-xs text-muted">
          {cell.images.length > 0 && <Images cell={cell} sought={sought} />}
          <Besides cell={cell} column={column} />
          {why && <p>{why}</p>}
          {unknown && <p>{unknown}</p>}
        </div>
      </div>
    </td>
  );
}
