import { readFileSync } from "node:fs";
import { join } from "node:path";
import yargs from "yargs";
import { InputError } from "@/lib/base/errors";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { check } from "./check";
import { DECIDING_COMMANDS } from "./decide/commands";
import { demo, type RunDemo } from "./demo";
import { diff } from "./diff";
import { drift } from "./drift";
import { gate } from "./gate";
import { guard } from "./guard";
import { holds } from "./holds";
import { restore } from "./restore";
import { review } from "./review";
import { runCommand } from "./run";
import { serve } from "./serve";
import { snapshot } from "./snapshot";

/** Each flag has one spelling, and its value stays text: the version `2.10` is not the number 2.1. */
const PARSING = {
  "camel-case-expansion": false,
  "dot-notation": false,
  "boolean-negation": false,
  "populate--": true,
  "parse-numbers": false,
  "parse-positional-numbers": false,
};

const version = (): string => JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")).version;

/** Runs the command that these arguments name, and returns its exit status. */
export async function holdfast(args: string[], runDemo?: RunDemo): Promise<number> {
  if (args[0] === "--version") {
    console.log(version());
    return 0;
  }
  let status = 0;
  const parser = yargs(args[0] === "help" ? [...args.slice(1), "--help"] : args)
    .scriptName("holdfast")
    .locale("en")
    .parserConfiguration(PARSING)
    // yargs would take `check --version 2.6.7` for its own flag, and exit with 0 as if nothing were pending.
    .version(false)
    .check(({ "--": rest }) => !rest || "Write a file whose name begins with a dash as ./NAME, and not after --")
    .alias("help", "h")
    .wrap(Math.min(120, process.stdout.columns ?? 120))
    .strict()
    .exitProcess(false)
    .fail((message, error) => {
      throw message ? new InputError(`${message}. Add --help to see what this command takes.`) : error;
    });
  for (const command of [
    serve,
    demo(runDemo),
    check,
    review,
    drift,
    diff,
    snapshot,
    holds,
    ...DECIDING_COMMANDS,
    restore,
    gate,
    guard,
  ])
    command(parser, (reported) => {
      status = reported;
    });
  await parser.completion("completion", "Print a script that completes commands and flags in bash or zsh").parseAsync();
  return status;
}

export const main = (args: string[], runDemo?: RunDemo) => runCommand(() => holdfast(args, runDemo));
