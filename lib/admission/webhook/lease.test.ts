import { afterEach, expect, test, vi } from "vitest";
import { Election } from "./lease";

afterEach(() => vi.useRealTimers());

test("a holder whose requests hang stops acting before its Lease can be taken", async () => {
  vi.useFakeTimers();
  const client = { find: vi.fn(async () => undefined), create: vi.fn(async (_, lease) => lease) };
  const work = { stop: vi.fn(async () => {}) };
  await new Election(client, {
    lease: { name: "gate" },
    identity: "one",
    lead: () => work,
    isReady: () => true,
    log() {},
  }).start();
  client.find.mockImplementation(() => new Promise(() => {}));
  const [[, { spec }]] = client.create.mock.calls;

  await vi.advanceTimersByTimeAsync(5_000);
  expect(work.stop).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(spec.leaseDurationSeconds * 1000 - 6_000);
  expect(work.stop).toHaveBeenCalledOnce();
});
