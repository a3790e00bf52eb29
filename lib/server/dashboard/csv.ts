import { stringify } from "csv-stringify/sync";

/** Tells Excel that the file is UTF-8. */
export const BYTE_ORDER_MARK = "\uFEFF";

/**
 * A spreadsheet runs a cell that begins as a formula, also after spaces that it trims. Where it splits at semicolons
 * or tabs, a cell can begin in the middle of ours.
 */
const asText = (cell: string) => cell.replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g, "$1'");

export const csv = (rows: (string | undefined)[][]) =>
  stringify(
    rows.map((row) => row.map((cell) => asText(cell ?? ""))),
    { quoted: true, escape_formulas: true, record_delimiter: "windows" },
  );
