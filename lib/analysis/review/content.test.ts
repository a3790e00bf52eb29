// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Fleet's templates
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { sha256 } from "@/lib/render/fetch/digest";
import { shop, sourceWith, web } from "../forecast/what-if/what-if.fixture";
import { cluster, object } from "../pending/world.fixture";
import { base64 } from "../upgrade/staged.fixture";
import { contentDigest } from "./content";
import { PROD_1, reviewed } from "./review.fixture";

const ID = "fleet-default/infra-web";
const FILES = [
  { name: "a.yaml", content: "a: 1" },
  { name: "b.yaml", content: "b: 2" },
];
const PRINTED = { resources: FILES, helm: { values: { b: { z: 1, x: null }, a: "" }, valuesFiles: ["values.yaml"] } };

const DATA = { "values.yaml": base64('{"a":"","b":{"x":null,"z":1}}') };
const valuesSecret = (data = DATA) => object("Secret", ID, { data });
const STORED = {
  resources: FILES.toReversed().map(({ name, content }) => ({
    name,
    content: gzipSync(content).toString("base64"),
    encoding: "base64+gz",
  })),
  helm: {},
  valuesHash: sha256(JSON.stringify(DATA)),
  overwrites: [{ kind: "ConfigMap", name: "page" }],
  targetCustomizationMode: "FirstMatch",
  correctDrift: {},
  forceSyncGeneration: 3,
};

function digestWith(...objects) {
  const source = sourceWith(objects);
  return contentDigest(source, source.fleet(), ID, PROD_1);
}

it("is the same for the printed Bundle and the stored one", async () => {
  const { changes } = await reviewed([shop(), web(PRINTED)]);
  expect(changes[0].contents).toEqual({ [ID]: await digestWith(web(STORED), valuesSecret()) });
});

it("differs for any other content", async () => {
  const others = [
    {},
    { resources: [FILES[0]] },
    { resources: [FILES[0], { ...FILES[1], name: "c.yaml" }] },
    { resources: [FILES[0], { ...FILES[1], content: "b: 3" }] },
    { helm: { values: { b: { z: 1 }, a: "" } } },
    { helm: { ...PRINTED.helm, releaseName: "web" } },
    { keepResources: true },
    { createNamespace: false },
    { namespaceLabels: { a: "" } },
  ];
  const digests = await Promise.all(others.map((other) => digestWith(web({ ...PRINTED, ...other }))));
  expect(new Set(digests).size).toBe(others.length);
});

it("depends on the cluster's labels only through values that can read them", async () => {
  const changes = async (values) => {
    const on = (zone) => digestWith(web({ helm: { values } }), cluster("prod-1", { env: "prod", zone }));
    return (await on("a")) !== (await on("b"));
  };
  expect(await changes({ zone: "fixed" })).toBe(false);
  expect(await changes({ zone: "${ .ClusterLabels.zone }" })).toBe(true);
  expect(await changes({ zone: "global.fleet.clusterLabels.zone" })).toBe(true);
});

it("cannot tell while the values Secret is missing or behind its Bundle", async () => {
  await expect(digestWith(web(STORED))).rejects.toThrow("could not be read");
  await expect(digestWith(web(STORED), valuesSecret({ "values.yaml": base64("{}") }))).rejects.toThrow("does not hold");
});
