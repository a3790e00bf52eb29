import { readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@/lib/base/errors";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { check } from "./check";
import { diff } from "./diff";
import { drift } from "./drift";
import { gate } from "./gate";
import { guard } from "./guard";
import { helpFor } from "./help";
import { print, runCommand } from "./run";
import { serve } from "./serve";
import { snapshot } from "./snapshot";

const COMMANDS = new Map([
  ["check", check],
  ["drift", drift],
  ["diff", diff],
  ["snapshot", snapshot],
  ["gate", gate],
  ["guard", guard],
]);

const version = (): string => JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")).version;

export const main = (args: string[]) =>
  runCommand(async () => {
    const [name, ...rest] = args;
    if (name === "help") return void print(helpFor(rest[0]));
    if (args.includes("--help") || args.includes("-h")) return void print(helpFor(name));
    if (name === "--version") return void print(version());
    if (name === undefined || name.startsWith("-")) return serve(args);
    const command = COMMANDS.get(name);
    if (!command) throw new InputError(`There is no command "${name}". See holdfast --help.`);
    return command(rest);
  });
