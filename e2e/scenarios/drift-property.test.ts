import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { TELLING_VERDICTS } from "@/lib/drift/constants";
import { compareObjects } from "@/lib/drift/object/compare";
import { bundledSchema, schemaOfCrd, schemasIn } from "@/lib/drift/schema/schema";
import { apiRoot } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { isAtOrBelow, valueAt } from "@/lib/kube/pointer";
import { servedApis } from "@/lib/kube/served-apis";
import { installCrds } from "@/sandbox/kubernetes/crds";
import { until } from "@/sandbox/system/wait";
import { anyManifest, WIDGET_CRD } from "./support/any-manifest";
import { startBareServer } from "./support/bare-server";
import { editOf, withZeroValue } from "./support/edits";

const RUNS = Number(process.env.DRIFT_PROPERTY_RUNS ?? 120);
const SEED = Number(process.env.DRIFT_PROPERTY_SEED ?? 1);
const MS_PER_RUN_AT_MOST = 1000;

const CLUSTER_SCOPED =
  /^(namespaces|persistentvolumes|clusterroles|csidrivers|\w+(classes|configurations|definitions))$/;
/** These would refuse or change the Pods of later runs, so they go in a namespace of their own. */
const POLICIES = ["resourcequotas", "limitranges"];
const REFUSALS = [400, 403, 422, 500];

let server;
const lookups = new Map();
const tally = { manifests: 0, refused: 0, edits: 0, kinds: new Set() };
let serial = 0;

beforeAll(async () => {
  server = await startBareServer();
  await installCrds(server.client, [WIDGET_CRD], server.workspace.signal);
  const isPublished = async () => "apis/example.com/v1" in (await server.read("/openapi/v3")).paths;
  await until("the schema of the CRD", isPublished, server.workspace.signal);
});
afterAll(() => server?.workspace.stop());

test("aggregated discovery names the same resources as the requests for each group do", async () => {
  const plain = { call: ({ headers: _, ...call }) => server.client.call(call) };
  const namesIn = (apis) =>
    apis.flatMap(({ apiVersion, resources }) =>
      resources.map(({ name, kind, namespaced }) => `${apiVersion} ${name} ${kind} ${namespaced}`),
    );
  const call = vi.spyOn(server.client, "call");
  const aggregated = namesIn(await servedApis(server.client));
  expect(call).toHaveBeenCalledTimes(2);
  call.mockRestore();
  expect(aggregated).toContain("example.com/v1 widgets Widget true");
  expect(aggregated.sort()).toEqual(namesIn(await servedApis(plain)).sort());
});

async function clusterSchema(type) {
  const { apiVersion } = type;
  if (!lookups.has(apiVersion))
    lookups.set(apiVersion, schemasIn(await server.read(`/openapi/v3${apiRoot(apiVersion)}`)));
  return lookups.get(apiVersion)(type);
}

function named({ manifest, plural }) {
  const name = `generated-${serial++}`;
  if (manifest.kind === "CustomResourceDefinition") {
    const group = `${name}.example.com`;
    return {
      ...manifest,
      metadata: { ...manifest.metadata, name: `things.${group}` },
      spec: { ...manifest.spec, group },
    };
  }
  const namespace = POLICIES.includes(plural) ? "kube-public" : "default";
  return { ...manifest, metadata: { ...manifest.metadata, name, ...(!CLUSTER_SCOPED.test(plural) && { namespace }) } };
}

/** Requests about one object. Each gives undefined when the API server refuses it. */
function requestsFor({ apiVersion, metadata }, plural) {
  const collection = `${apiRoot(apiVersion)}${metadata.namespace ? `/namespaces/${metadata.namespace}` : ""}/${plural}`;
  const send = (method, contentType, body, query) =>
    server.client
      .call({
        method,
        path: method === "POST" ? collection : `${collection}/${metadata.name}`,
        action: `write ${plural}`,
        headers: { "content-type": `application/${contentType}` },
        query,
        body,
      })
      .catch(ignoring(...REFUSALS));
  return {
    write: (manifest, applies, dryRun) =>
      applies
        ? send("PATCH", "apply-patch+yaml", manifest, { fieldManager: "fleetagent", dryRun })
        : send("POST", "json", manifest, { fieldManager: "helm", dryRun }),
    read: () => server.read(`${collection}/${metadata.name}`),
    tryEdit: (operation) =>
      send("PATCH", "json-patch+json", [operation], { fieldManager: "kubectl-edit", dryRun: "All" }),
    remove: () => send("DELETE", "json", {}),
  };
}

/** With the cluster's schema and the one at hand offline, and as `kubectl get` saves it, without managedFields. */
function tellingIn(manifest, live, schema) {
  const offline = bundledSchema(manifest) ?? schemaOfCrd(WIDGET_CRD, manifest.apiVersion);
  const saved = { ...live, metadata: { ...live.metadata, managedFields: undefined } };
  return [
    compareObjects(manifest, live, { schema, autoscalers: [] }),
    compareObjects(manifest, live, { schema: offline }),
    compareObjects(manifest, saved, { schema: offline }),
  ].map((found) => found.filter(({ verdict }) => TELLING_VERDICTS.includes(verdict)));
}

/** Where an edit may be reported. A removed item shifts its list, and a map goes with its last key. */
function isPlaceOf({ path, operation }, edited, found) {
  const parent = path.replace(/\/[^/]*$/, "");
  if (found === path) return true;
  if (operation.op !== "remove") return false;
  return /\/\d+$/.test(path) ? isAtOrBelow(found, parent) : found === parent && !valueAt(edited, parent);
}

async function checkEdit(edit, { manifest, live, schema, requests }) {
  const edited = await requests.tryEdit(edit.operation);
  // The server refuses some edits, and undoes the removal of a value that is the default.
  if (!edited || isDeepStrictEqual(valueAt(edited, edit.operation.path), valueAt(live, edit.operation.path))) return;
  tally.edits++;
  const [withCluster, offline] = tellingIn(manifest, edited, schema);
  for (const found of [withCluster, offline]) {
    const atItsPlace = found.filter(({ verdict, path }) => verdict === "drift" && isPlaceOf(edit, edited, path));
    const story = JSON.stringify({ edit, found, manifest });
    expect(atItsPlace, story).not.toEqual([]);
    // A value that is edited to zero may be dropped, which is recorded as a deletion.
    if (edit.operation.value) expect(atItsPlace[0].by?.manager, story).toBe("kubectl-edit");
  }
}

async function check(generated, applies, zeroValues, edits) {
  let manifest = named(generated);
  const requests = requestsFor(manifest, generated.plural);
  const schema = await clusterSchema(manifest);
  for (const choice of zeroValues) {
    const candidate = withZeroValue(manifest, schema, choice);
    if (await requests.write(candidate, applies, "All")) manifest = candidate;
  }
  if (!(await requests.write(manifest, applies))) {
    tally.refused++;
    return;
  }
  tally.manifests++;
  tally.kinds.add(manifest.kind);

  const live = await requests.read();
  expect(tellingIn(manifest, live, schema), JSON.stringify({ applies, manifest })).toEqual([[], [], []]);
  for (const edit of edits.flatMap((choice) => editOf(manifest, schema, live, choice) ?? [])) {
    await checkEdit(edit, { manifest, live, schema, requests });
  }
  await requests.remove();
}

test("a scale to zero names no writer, so only a scaler's mark tells it from drift", async () => {
  const verdictsAtZero = async (labels) => {
    const template = { metadata: { labels: { app: "a" } }, spec: { containers: [{ name: "a", image: "a" }] } };
    const spec = { replicas: 2, selector: { matchLabels: { app: "a" } }, template };
    const generated = { apiVersion: "apps/v1", kind: "Deployment", metadata: { labels }, spec };
    const manifest = named({ manifest: generated, plural: "deployments" });
    const requests = requestsFor(manifest, "deployments");
    await requests.write(manifest, true);
    await server.client.call({
      method: "PATCH",
      path: `/apis/apps/v1/namespaces/default/deployments/${manifest.metadata.name}/scale`,
      action: "scale a Deployment",
      headers: { "content-type": "application/merge-patch+json" },
      body: { spec: { replicas: 0 } },
    });
    const found = compareObjects(manifest, await requests.read(), { autoscalers: [] });
    return found.filter(({ path }) => path === "/spec/replicas").map(({ verdict, by }) => [verdict, by]);
  };
  expect(await verdictsAtZero({ app: "a" })).toEqual([["drift", undefined]]);
  expect(await verdictsAtZero({ "sablier.enable": "true" })).toEqual([["controller", undefined]]);
});

test("a manifest shows no drift once applied, and any edit of it is found at its path", {
  timeout: 60_000 + RUNS * MS_PER_RUN_AT_MOST,
}, async () => {
  const pick = fc.noBias(fc.nat());
  const times = (length, ...parts) => fc.array(fc.tuple(...parts), { minLength: length, maxLength: length });
  await fc.assert(
    fc.asyncProperty(
      fc.noBias(anyManifest),
      fc.boolean(),
      times(4, pick, pick, fc.boolean()),
      times(6, pick, fc.boolean()),
      check,
    ),
    { seed: SEED, numRuns: RUNS, endOnFailure: true },
  );
  console.log(
    `${tally.manifests} manifests of ${tally.kinds.size} kinds, ${tally.refused} refused, ${tally.edits} edits`,
  );
  expect(tally.manifests).toBeGreaterThan(RUNS * 0.7);
  expect(tally.edits).toBeGreaterThan(RUNS);
});
