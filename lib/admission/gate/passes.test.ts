import { expect, test } from "vitest";
import { KubeError } from "@/lib/kube/errors";
import { clustersToTell, givePasses, takeBackPasses } from "./passes";

const refusing = (status) => () => Promise.reject(new KubeError(status, `It answered ${status}`));
const reviewing = (allowed) => async () => ({ status: { allowed } });
const answering = (status, call) => ({ create: refusing(status), list: refusing(status), call });
const sourceOf = (client, route = "secret") => ({ clientOf: () => client, cluster: () => ({ route }) });
const passes = { id: "one", clusters: ["fleet-default/prod"], at: new Date().toISOString() };

const both = (source) => [givePasses(source, passes, [], { by: "ana", reason: "" }), takeBackPasses(source, passes)];
const outcomesOn = async (source) => (await Promise.allSettled(both(source))).map(({ status }) => status);

test.for([
  ["has no guard", sourceOf(answering(404))],
  ["gives Holdfast no rights to Approvals", sourceOf(answering(403, reviewing(false)))],
  ["has no route", sourceOf(undefined, "none")],
])("passes are done with on a cluster that %s", async ([, source]) => {
  expect(await outcomesOn(source)).toEqual(["fulfilled", "fulfilled"]);
});

test.for([
  ["is away", sourceOf(undefined)],
  ["has not read its roles yet", sourceOf(answering(403, refusing(403)))],
  ["has read its roles since it refused", sourceOf(answering(403, reviewing(true)))],
])("passes are tried again on a cluster that %s", async ([, source]) => {
  expect(await outcomesOn(source)).toEqual(["rejected", "rejected"]);
});

test("a cluster that is away is told only if its plan was read from it", () => {
  const planOn = (cluster, basis) => ({ cluster, basis, hooks: [], objects: [{ outcome: "destroyed" }] });
  const plans = [planOn("a/read", "cluster"), planOn("a/unread", "status")];
  expect(clustersToTell(sourceOf(undefined), plans)).toEqual(["a/read"]);
  expect(clustersToTell(sourceOf({}), plans)).toEqual(["a/read", "a/unread"]);
});
