import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { hooksOf } from "@/lib/helm/hooks";
import { parseStoredYaml } from "@/lib/helm/yaml";
import { setAt } from "@/lib/kube/pointer";
import { inputOf } from "./render.fixture";
import { Renderer } from "./renderer";
import { byName, STYLES } from "./styles.fixture";

// CHARTS names a folder of further charts to compare.
const { FLEET_BIN, FLEET_VERSION = "v0.16.1", CHARTS } = process.env;
const KUBERNETES = "1.33.0";

const fleet = (args) =>
  parseStoredYaml(execFileSync(join(FLEET_BIN, "fleet"), args, { maxBuffer: 2 ** 28 }).toString());

function withoutMarks(object) {
  const copy = structuredClone(object);
  for (const field of ["labels", "annotations"]) {
    const own = Object.entries(copy.metadata[field] ?? {}).filter(
      ([key]) => !key.startsWith("objectset.rio.cattle.io/"),
    );
    copy.metadata[field] = own.length ? Object.fromEntries(own) : undefined;
  }
  return { ...copy, metadata: { ...copy.metadata, namespace: copy.metadata.namespace || undefined } };
}

describe.skipIf(!FLEET_BIN)("the same objects and hooks as `fleet deploy --dry-run`", () => {
  const folder = FLEET_BIN && mkdtempSync(join(tmpdir(), "holdfast-fleet-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  async function compare(files, options, apiVersions = []) {
    const content = gzipSync(JSON.stringify({ resources: files })).toString("base64");
    const type = { apiVersion: "fleet.cattle.io/v1alpha1", metadata: { name: "shop" } };
    const items = [
      { ...type, kind: "Content", content },
      { ...type, kind: "BundleDeployment", spec: { options } },
    ];
    writeFileSync(join(folder, "input.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
    const theirs = fleet([
      "deploy",
      "--dry-run",
      "--kube-version",
      KUBERNETES,
      "-i",
      join(folder, "input.json"),
    ]).flat();

    const result = await new Renderer().render({
      ...inputOf({}, { files, options, values: options.helm?.values ?? {}, revision: 1 }),
      release: { name: "shop", namespace: options.namespace ?? "default" },
      agentVersion: FLEET_VERSION,
      capabilities: { kubeVersion: `v${KUBERNETES}`, apiVersions },
      lookup: async () => [],
    });
    expect(result).toMatchObject({ uncertain: [], doubts: [] });
    const [ours, real] = [[...result.objects, ...hooksOf(result).map(({ object }) => object)], theirs].map((objects) =>
      byName(objects.map(withoutMarks)),
    );
    for (const { object, paths } of result.unknownFields) {
      const isIt = ({ kind, metadata }) => kind === object.kind && metadata.name === object.metadata.name;
      for (const side of [...ours, ...real].filter(isIt)) for (const path of paths) setAt(side, path, "unknown");
    }
    expect(ours).toEqual(real);
    console.info(
      `${ours.length} objects and hooks, ${result.unknownFields.flatMap(({ paths }) => paths).length} unknown fields`,
    );
  }

  test.each(Object.entries(STYLES))("%s", (_, { files, options = {} }) => compare(inputOf(files).files, options));

  test.each(CHARTS ? readdirSync(CHARTS) : [])("the chart %s", { timeout: 300_000 }, (name) => {
    const paths = readdirSync(join(CHARTS, name), { recursive: true }).filter((it) =>
      statSync(join(CHARTS, name, it)).isFile(),
    );
    const { files } = inputOf(Object.fromEntries(paths.map((it) => [it, readFileSync(join(CHARTS, name, it))])));
    // With no cluster, Fleet claims the APIs that Helm knows.
    const groups = ["admissionregistration", "networking", "rbac.authorization"].map((it) => `${it}.k8s.io/v1`);
    const apis = ["v1", "apps/v1", "autoscaling/v2", "policy/v1", "policy/v1beta1", ...groups];
    return compare(files, { defaultNamespace: "default" }, apis);
  });
});
