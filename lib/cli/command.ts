import type { Argv, InferredOptionTypes, Options } from "yargs";

/** How a command and its flags are declared. yargs makes the parser, the help and the shell completion from that. */

// With `nargs`, a lone `-` is taken as the value, and a flag with no value is refused.
const WITH_VALUE = { type: "string", nargs: 1 } as const;

/** Given twice, the last value counts. */
export const valueFlag = (describe: string) => ({
  ...WITH_VALUE,
  describe,
  coerce: (given: string | string[]) => String([given].flat().at(-1)),
});

export const repeatedFlag = (describe: string) => ({
  ...WITH_VALUE,
  describe: `${describe}. Can be repeated`,
  coerce: (given: string | string[]) => [given].flat(),
});

/** Without `nargs`, yargs reads any value but `true` as false, and `--dry-run=client` would not be a dry run. */
export const switchFlag = (describe: string) => ({ type: "boolean", nargs: 0, describe }) as const;

type Declared = Record<string, Options>;
export type Flags<Of extends Declared> = InferredOptionTypes<Of>;

/** Lists these flags under a heading of their own in the help. */
export const inGroup = <Of extends Declared>(group: string, flags: Of) =>
  Object.fromEntries(Object.entries(flags).map(([name, flag]) => [name, { ...flag, group }])) as unknown as Of;

/** Adds itself to a parser. Once it has run, it gives its exit status to `report`. */
export type Command = (parser: Argv, report: (status: number) => void) => void;

interface Definition<Of extends Declared, Positional extends string, Optional extends string> {
  /** `$0` is the command that runs when none is named. */
  name: string;
  summary: string;
  /** What each argument is, in order. All are required. */
  positionals?: Record<Positional, string>;
  /** Those that may follow. */
  optional?: Record<Optional, string>;
  flags: Of;
  /** Ends the help. */
  details?: string;
  run(
    given: Flags<Of> & Record<NoInfer<Positional>, string> & Partial<Record<NoInfer<Optional>, string>>,
  ): Promise<number>;
}

export function defineCommand<Of extends Declared, Positional extends string = never, Optional extends string = never>(
  definition: Definition<Of, Positional, Optional>,
): Command {
  const { name, summary, flags, details, run } = definition;
  const positionals = Object.entries<string>(definition.positionals ?? {});
  const optional = Object.entries<string>(definition.optional ?? {});
  return (parser, report) =>
    parser.command({
      command: [
        name,
        ...positionals.map(([positional]) => `<${positional}>`),
        ...optional.map(([positional]) => `[${positional}]`),
      ].join(" "),
      describe: summary,
      builder(own) {
        for (const [positional, describe] of [...positionals, ...optional])
          own.positional(positional, { type: "string", describe }).nargs(positional, 1);
        return (details ? own.epilogue(details) : own).options(flags);
      },
      handler: async (given) => report(await run(given as Parameters<typeof run>[0])),
    });
}

export const commandGroup =
  (name: string, summary: string, commands: Command[]): Command =>
  (parser, report) =>
    parser.command(name, summary, (own) => {
      for (const command of commands) command(own, report);
      return own.demandCommand(1, `Give a subcommand after "${name}"`);
    });
