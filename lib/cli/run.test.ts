import { PassThrough } from "node:stream";
import { expect, test, vi } from "vitest";
import { runCommand } from "./run";

test.each(["stdout", "stderr"])("a command goes on when the reader of its %s has left", async (name) => {
  const stream = new PassThrough();
  vi.spyOn(process, name, "get").mockReturnValue(stream);
  const exit = vi.spyOn(process, "exit").mockImplementation(() => {});
  await runCommand(async () => void stream.emit("error", new Error("write EPIPE")));
  expect(exit).toHaveBeenCalledWith(0);
});
