import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { InputError } from "@/lib/base/errors";
import { KubeError } from "@/lib/kube/errors";
import { maskedShapes } from "@/lib/masking/text";
import { LONGEST_REASON } from "@/lib/server/views/constants";

/** Text from a cluster must not be able to move a terminal's cursor, change its colours or reverse a line. */
const CONTROLS = /(?!\n)[\p{Cc}\p{Bidi_Control}]/gu;

export const printable = (text: string) => text.replace(CONTROLS, "\uFFFD");

/** So that it cannot pass for a line of our own. */
export const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

export const print = (text: string) => console.log(printable(text));

/** For what must stay out of JSON or Markdown on standard output. */
export const printAside = (text: string) => console.error(printable(text));

/** `JSON.stringify` escapes only the controls below U+0020. */
export function printJson(value: object) {
  const escaped = (control: string) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  console.log(JSON.stringify(value, null, 2).replace(CONTROLS, escaped));
}

/** A fault of our own keeps its stack. One in the input, a file or a cluster needs only its message. */
function explain(error: unknown) {
  const isExpected =
    error instanceof InputError || error instanceof KubeError || (error instanceof Error && "code" in error);
  return isExpected ? error.message : String((error as Error)?.stack ?? error);
}

/** Runs a command and exits with its status, or with 2 when it could not tell. */
export async function runCommand(command: () => Promise<number | undefined>): Promise<void> {
  // A reader such as `head` may leave before the output ends. Next would report that failure on the same stream, for ever.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const status = await command().catch((error) => {
    console.error(`holdfast: ${printable(maskedShapes(explain(error)))}`);
    return 2;
  });
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
  );
  process.exit(status ?? 0);
}

export function parseWhole(flag: string, text: string, least: number, most: number): number {
  if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most)
    throw new InputError(`${flag} takes a number from ${least} to ${most}, not "${text}".`);
  return Number(text);
}

export const parsePort = (text: string) => parseWhole("--port", text, 0, 65_535);

export const untilSignalled = () =>
  new Promise<void>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => resolve());
  });

/** Absent when there is no terminal to ask on, or it is closed with Ctrl-D or Ctrl-C. */
export async function answerTo(question: string) {
  if (!process.stdin.isTTY) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = once(terminal, "close").then(() => undefined);
  const answer = await Promise.race([terminal.question(printable(question)).catch(() => undefined), closed]);
  terminal.close();
  return answer?.trim();
}

export const confirmed = async (question: string) => (await answerTo(question)) === "yes";

export function parseReason(text: string) {
  const reason = text.trim();
  if (reason && reason.length <= LONGEST_REASON) return reason;
  throw new InputError(`--reason takes from 1 to ${LONGEST_REASON} characters.`);
}
