import { expect, test } from "vitest";
import { KubeError } from "@/lib/kube/errors";
import { withCurrentPolicies } from "./decide-attempts";

const forbidden = () => Promise.reject(new KubeError(403, "Forbidden"));
const withWatchDown = (client) => ({ all: () => [], problemWith: () => "The watch has ended", client });
const twoApproversFor = async (client) =>
  (await withCurrentPolicies(withWatchDown(client))).policies.otherwise.twoApprovers;

test("while the policies' watch is down, an attempt takes two approvers only if they may not be read", async () => {
  expect(await twoApproversFor({ list: async () => [] })).toEqual([]);
  const denying = async () => ({ status: { allowed: false } });
  expect(await twoApproversFor({ list: forbidden, call: denying })).toContain("data-loss");
});

test("an approval is refused, and not half counted, by an API server that has not read its roles yet", async () => {
  await expect(twoApproversFor({ list: forbidden, call: forbidden })).rejects.toThrow("Forbidden");
});
