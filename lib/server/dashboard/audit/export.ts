import { stringify } from "csv-stringify/sync";
import type { AuditRecord } from "@/lib/reporting/audit/types";

const COLUMNS = [
  "at",
  "event",
  "about",
  "by",
  "workspaces",
  "clusters",
  "releases",
  "risk",
  "why",
  "cause",
  "fingerprint",
  "policy_before",
  "policy_after",
  "entry",
  "approvals",
  "review",
];

/**
 * A spreadsheet runs a cell that begins as a formula, also after spaces that it trims. Where it splits at semicolons
 * or tabs, a cell can begin in the middle of ours.
 */
const asText = (cell: string) => cell.replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g, "$1'");

const csv = (rows: (string | undefined)[][]) =>
  stringify(
    rows.map((row) => row.map((cell) => asText(cell ?? ""))),
    { quoted: true, escape_formulas: true, record_delimiter: "windows" },
  );

/** One line for each item. The byte order mark tells Excel that this is UTF-8. */
export async function* asCsv(records: AsyncIterable<AuditRecord>) {
  yield `\uFEFF${csv([COLUMNS])}`;
  for await (const { id, kind, about, by, workspaces, why, cause, approvals, review, policy, items } of records) {
    yield csv(
      items.map((item) => [
        ...[item.at, kind, about, by],
        ...[workspaces, item.clusters, item.releases].map((names) => names.join(", ")),
        ...[item.risk, why, item.cause ?? cause, item.fingerprint, policy?.before, policy?.after, id],
        approvals && `${approvals.given} of ${approvals.needed}`,
        review,
      ]),
    );
  }
}

export async function* asJson(records: AsyncIterable<AuditRecord>) {
  let separator = "";
  yield '{"entries":[';
  for await (const record of records) {
    yield `${separator}\n${JSON.stringify(record)}`;
    separator = ",";
  }
  yield "\n]}\n";
}
