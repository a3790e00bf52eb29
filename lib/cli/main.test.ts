import { expect, test, vi } from "vitest";
import { holdfast } from "./main";

async function printed(...args) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  expect(await holdfast(args)).toBe(0);
  return log.mock.calls.join("\n");
}

async function demoFlags(...args) {
  let flags;
  await holdfast(["demo", ...args], async (given) => {
    flags = given;
    return 0;
  });
  return flags;
}

test.each([
  [["--help"], "--oidc-issuer", "--to-rancher"],
  [["help", "check"], "--to-rancher", "--oidc-issuer"],
  [["gate", "install", "-h"], "--hold-agents", "--if-allowed"],
  [["guard", "approve", "--help"], "--reason", "--own-namespace"],
])("%j lists the flags of that command alone", async (args, own, other) => {
  const help = await printed(...args);
  expect(help).toContain(own);
  expect(help).not.toContain(other);
});

test.each([
  [["chek"], "Unknown argument: chek"],
  [["check", "--port", "1"], "Unknown argument: port"],
  [["check", "--allowUnread"], "Unknown argument: allowUnread"],
  [["check", "--snapshot"], "Not enough arguments following: snapshot"],
  [["check", "--snapshot", "--json"], "Not enough arguments following: snapshot"],
  [["gate", "install", "--dry-run=client"], "Argument unexpected for: dry-run"],
  [["--read-only=1"], "Argument unexpected for: read-only"],
  [["check", "--version", "2.6.7"], "Unknown argument: version"],
  [["diff", "a", "b", "--", "c"], "not after --"],
  [["gate"], 'Give a subcommand after "gate"'],
  [["gate", "approve"], "Unknown argument: approve"],
  [["snapshot", "a", "b"], "Unknown argument: b"],
])("%j is refused", (args, message) => expect(holdfast(args)).rejects.toThrow(message));

test("--version prints the version", async () => expect(await printed("--version")).toMatch(/^\d+\.\d+\.\d+$/));

test("a value stays the text that was typed, and the last one counts", async () => {
  expect(await demoFlags("--port", "1", "--port=2", "--write-kubeconfig", "2.10")).toMatchObject({
    port: "2",
    "write-kubeconfig": "2.10",
  });
  expect(await demoFlags("--write-kubeconfig", "-")).toMatchObject({ port: "4680", "write-kubeconfig": "-" });
});

test("the shell is offered a group's commands, and a command's flags", async () => {
  vi.stubEnv("SHELL", "/bin/bash");
  expect(await printed("--get-yargs-completions", "holdfast", "guard", "")).toMatch(/^serve\ninstall\napprove\nremove/);
  expect(await printed("--get-yargs-completions", "holdfast", "check", "--to")).toContain("--to-rancher");
  vi.unstubAllEnvs();
});
