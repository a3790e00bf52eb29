import { createInterface } from "node:readline/promises";
import { InputError } from "@/lib/base/errors";
import { KubeError } from "@/lib/kube/errors";
import { maskedShapes } from "@/lib/masking/text";

/** Text from a cluster must not be able to move a terminal's cursor or change its colours. */
export const printable = (text: string) => text.replace(/(?!\n)\p{Cc}/gu, "\uFFFD");

export const print = (text: string) => console.log(printable(text));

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

export async function confirmed(question: string) {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  return (await terminal.question(question).finally(() => terminal.close())).trim() === "yes";
}
