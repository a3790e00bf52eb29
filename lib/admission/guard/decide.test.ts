import { expect, test, vi } from "vitest";
import { KubeError } from "@/lib/kube/errors";
import { retryingWhileAway } from "./decide";

test.each([
  ["is stored once its cluster is back", 0, 3, "stored"],
  ["is given up after the last try", 0, 2, "failed"],
  ["is not written again if it was refused", 422, 3, "failed"],
])("a failure %s", async (_, status, tries, expected) => {
  const error = new KubeError(status, "failed");
  const write = vi.fn().mockRejectedValueOnce(error).mockRejectedValueOnce(error).mockResolvedValue("stored");
  expect(await retryingWhileAway(tries, write, async () => {}).catch(({ message }) => message)).toBe(expected);
});
