import { parseArgs } from "node:util";
import { expect, it, vi } from "vitest";
import { check } from "./check";
import { diff } from "./diff";
import { drift } from "./drift";
import { gate } from "./gate";
import { guard } from "./guard";
import { helpFor } from "./help";
import { serve } from "./serve";
import { snapshot } from "./snapshot";

vi.mock("node:util", async (original) => ({ ...(await original()), parseArgs: vi.fn() }));

/** Stops the command at its first step. */
async function flagsOf(run, args) {
  vi.mocked(parseArgs).mockImplementation(({ options }) => {
    throw Object.keys(options);
  });
  return (await run(args).catch((names) => names)).map((name) => `--${name}`);
}

it.each([
  ["", serve, [""]],
  ["check", check, [""]],
  ["drift", drift, [""]],
  ["diff", diff, [""]],
  ["snapshot", snapshot, [""]],
  ["gate", gate, ["serve", "install", "remove"]],
  ["guard", guard, ["serve", "install", "approve", "remove"]],
])("the help of %j has the flags that it takes, and no others", async (name, run, actions) => {
  const taken = (await Promise.all(actions.map((action) => flagsOf(run, [action])))).flat();
  const listed = helpFor(name).match(/(?<=^ {2}|, )--[a-z-]+/gm);
  expect(new Set(listed)).toEqual(new Set(taken));
});
