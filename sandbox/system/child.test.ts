import { once } from "node:events";
import type { Readable } from "node:stream";
import { expect, test } from "vitest";
import { run, spawnTethered } from "./child";

const shell = (script: string) => ({ program: "/bin/sh", args: ["-c", script] });

test("a program gets its input and gives its output", async () => {
  expect(await run(shell("cat"), { stdin: "hello" })).toBe("hello");
});

test("a failure quotes what the program said", async () => {
  await expect(run(shell("echo broken >&2; exit 3"))).rejects.toThrow("broken");
});

test("a program dies when its tether is cut, even one that ignores signals", async () => {
  const child = spawnTethered(shell("trap '' TERM INT HUP; echo $$; exec sleep 60"), "pipe");
  const [pid] = await once(child.process.stdout as Readable, "data");
  await child.kill();
  expect(() => process.kill(Number(String(pid)), 0)).toThrow("ESRCH");
});
