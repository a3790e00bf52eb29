import { InputError } from "@/lib/base/errors";
import { defineCommand, type Flags, switchFlag, valueFlag } from "./command";
import { PORT_OPTION } from "./serve";

const OPTIONS = {
  ...PORT_OPTION,
  "write-kubeconfig": valueFlag("Save a kubeconfig for the sandbox's clusters to this file"),
  before: switchFlag("Open a recording from before the upgrade instead"),
};

export type DemoFlags = Flags<typeof OPTIONS>;

/** The product never loads the sandbox, so only the demo's own program has this. */
export type RunDemo = (flags: DemoFlags) => Promise<number>;

const outsideDemoProgram: RunDemo = () => Promise.reject(new InputError("Write demo first, and its flags after it."));

export const demo = (run = outsideDemoProgram) =>
  defineCommand({
    name: "demo",
    summary: "Serve the dashboard on a sandbox with an incident under way. It touches none of your clusters",
    flags: OPTIONS,
    run,
  });
