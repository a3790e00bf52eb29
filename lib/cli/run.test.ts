import { PassThrough } from "node:stream";
import { expect, test, vi } from "vitest";
import { print, printJson, runCommand } from "./run";

test.each(["stdout", "stderr"])("a command goes on when the reader of its %s has left", async (name) => {
  const stream = new PassThrough();
  vi.spyOn(process, name, "get").mockReturnValue(stream);
  const exit = vi.spyOn(process, "exit").mockImplementation(() => {});
  await runCommand(async () => void stream.emit("error", new Error("write EPIPE")));
  expect(exit).toHaveBeenCalledWith(0);
});

test("neither text nor JSON carries a control to the terminal, and the JSON keeps its meaning", () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const cause = "a\u001b[2J\u009b2J\u202eb\r";
  print(cause);
  printJson({ cause });
  const [[text], [json]] = log.mock.calls;
  expect(text + json.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  expect(JSON.parse(json)).toEqual({ cause });
});
