import { messageOf } from "@/lib/base/errors";
import { maskedError } from "@/lib/masking/quoted-errors";
import { RenderFailure } from "./limits";

const LONGEST_QUOTE = 500;
const LONGEST_SEARCHED = 20_000;

/** The sentence for the admin. `values` are those that the chart had, whose keys an error may name. */
export function failureText(error: unknown, secrets: string[], values?: unknown) {
  const { message, quote } =
    error instanceof RenderFailure ? error : new RenderFailure("Rendering failed", messageOf(error));
  const said = maskedError(quote.slice(0, LONGEST_SEARCHED), secrets, values).replace(/[\s\p{Cc}]+/gu, " ");
  const shown = said.length > LONGEST_QUOTE ? `${said.slice(0, 200)} … ${said.slice(200 - LONGEST_QUOTE)}` : said;
  return (shown ? `${message}: ${shown}` : message).replace(/\.?$/, ".");
}
