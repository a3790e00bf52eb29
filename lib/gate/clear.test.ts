import { expect, test } from "vitest";
import { ignoring, KubeError } from "@/lib/kube/errors";
import { clearAndDelete } from "./clear";

async function statusAfterConflict(live) {
  const target = { kind: "Cluster", name: "prod-1", uid: "1" };
  let hold = { metadata: { name: "prod-1" }, spec: { target }, status: { phase: "Keeping", keep: { decision: 1 } } };
  const context = {
    client: { find: async () => live, delete: () => Promise.reject(new KubeError(409, "Precondition failed")) },
    source: { all: () => [] },
    holds: {
      async change(_, edit) {
        hold = { ...hold, status: edit(hold.status) };
        return hold;
      },
    },
  };
  const assessed = { scope: { objects: [], deployments: [] }, plans: [] };
  await clearAndDelete(context, hold, assessed, { kind: "keep", decision: 1 }).catch(ignoring(409));
  return hold.status;
}

test("a clearance that another's DELETE has used stays, so that the hold ends as it was decided", async () => {
  const terminating = { metadata: { uid: "1", deletionTimestamp: "2030-01-01T00:00:00Z" } };
  expect(await statusAfterConflict(terminating)).toMatchObject({ phase: "Clearing", clearance: { kind: "keep" } });
});

test("a clearance is taken back when the object has only changed", async () => {
  expect(await statusAfterConflict({ metadata: { uid: "1" } })).toMatchObject({
    phase: "Keeping",
    clearance: undefined,
  });
});
