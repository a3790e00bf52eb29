import assert from "node:assert";
import { gzipSync } from "node:zlib";
import { stringify } from "yaml";
import { stagedFiles } from "@/lib/analysis/upgrade/staged";
import { layoutOf } from "@/lib/plan/hazards/layout";
import { whyChartMayVary } from "@/lib/plan/keep-scan";
import { loadBundle } from "@/lib/render/bundle";
import { failureText } from "@/lib/render/failure-text";
import { LIMITS, RenderFailure } from "@/lib/render/limits";
import { gzipBomb, gzipped, mapped, SLOW_YAML_BLOW_UPS, YAML_BLOW_UPS } from "../blow-ups";
import { pick, type Recipe } from "../recipe";
import { damaged, edited, jsonOf, withDeepValues } from "../spoil";
import { assertFitToShow, orRefusal, SECRET, type Target } from "../target";
import { CLAIM, OBJECTS } from "./shop";
import { tarOf } from "./tar";

const OPTIONS = { yaml: { overlays: ["prod"] } };
const CHART = { apiVersion: "v2", name: "shop", version: "1.10", dependencies: [{ name: "sub" }, { name: "gone" }] };
const SUBCHART = gzipSync(tarOf([["sub/Chart.yaml", "name: sub\n"]]));

/** Each file is a value to write as YAML, or its bytes. */
const BUNDLES = [
  {
    "Chart.yaml": CHART,
    "values.yaml": { database: { password: SECRET } },
    "values.schema.json": Buffer.from('{"properties": {"a": {"$ref": "#/b"}}}'),
    "templates/name.yaml": Buffer.from("name: {{ randAlpha 5 }}\n"),
    "charts/sub.tgz": SUBCHART,
    "raw-yaml/claim.yaml": CLAIM,
  },
  {
    "fleet.yaml": { name: "shop" },
    "claim.yaml": CLAIM,
    "list.yaml": { apiVersion: "v1", kind: "List", items: OBJECTS.slice(1, 3) },
    "service.yaml": OBJECTS[3],
    "web.yaml": OBJECTS[4],
    "overlays/prod/web_patch.yaml": { spec: { template: { spec: { containers: [{ name: "main", image: "b" }] } } } },
    "overlays/prod/service_patch.yaml": [{ op: "replace", path: "/metadata/name", value: "other" }],
  },
];

interface Input {
  /** A Content's gzipped JSON. */
  gzip: Buffer;
  /** Set when the claim's file is as it was. */
  hasClaim?: boolean;
}

const bytesOf = (file: unknown) => (Buffer.isBuffer(file) ? file : Buffer.from(withDeepValues(stringify(file))));
const resourcesOf = (files: object) =>
  Object.entries(files).map(([name, file]) => ({
    name,
    content: gzipSync(bytesOf(file), { level: 1 }).toString("base64"),
    encoding: "base64+gz",
  }));
const contentOf = (resources: object[]) => ({ gzip: gzipSync(JSON.stringify({ resources })) });
const withFile = (files: object, name: string, content: Buffer | string) => ({
  ...contentOf(resourcesOf({ ...files, [name]: Buffer.from(content) })),
  hasClaim: !name.endsWith("claim.yaml"),
});

function withSpoiledFile(files: object, { start, edits, damage }: Recipe) {
  const [name, file] = pick(Object.entries(files), start >> 4);
  return withFile(files, name, damaged(Buffer.isBuffer(file) ? file : bytesOf(edited(file, edits)), damage));
}

const LAYERS: ((files: object, recipe: Recipe) => Input)[] = [
  withSpoiledFile,
  withSpoiledFile,
  (files, { edits, damage }) => ({
    gzip: gzipSync(damaged(jsonOf(edited({ resources: resourcesOf(files) }, edits)), damage)),
  }),
  (files, { edits, damage }) => ({
    gzip: damaged(contentOf(resourcesOf(files)).gzip, [...edits, ...damage]),
    hasClaim: true,
  }),
];

const inChartYaml = (yaml: string) => withFile(BUNDLES[0], "Chart.yaml", `${stringify(CHART)}${yaml}`);
const inRawYaml = (yaml: string) => withFile(BUNDLES[1], "more.yaml", yaml);
const many = (count: number, file: (index: number) => object) =>
  contentOf(Array.from({ length: count }, (_, n) => file(n)));
const bomb = (name: string, gzip: Buffer) => ({ name, content: gzip.toString("base64"), encoding: "base64+gz" });
const named = (prefix: string, makers: object) =>
  Object.fromEntries(Object.entries(makers).map(([name, make]) => [`${prefix}: ${name}`, make]));

/** From a Content to the chart and the objects that Helm would be given. Helm itself is not run. */
export const bundle: Target<Input> = {
  make: (recipe) => pick(LAYERS, recipe.layer)(pick(BUNDLES, recipe.start), recipe),
  async check({ gzip, hasClaim }) {
    const content = { content: gzip.toString("base64") };
    const varies = whyChartMayVary(content, true);
    const files = await orRefusal(Error, () => stagedFiles({ find: async () => content }, {}));
    if (files instanceof Error) {
      assert.match(files.message, /^The bundle's files /);
      assert(varies, "Files that cannot be read pass for a chart that never varies");
      return "refused";
    }
    layoutOf(files);
    const loaded = await orRefusal(RenderFailure, () =>
      loadBundle({ bundle: "shop", files, options: OPTIONS }, LIMITS),
    );
    if (loaded instanceof RenderFailure) {
      assertFitToShow(failureText(loaded, []));
      return "refused";
    }
    if (hasClaim)
      assert(
        loaded.rawObjects.some(({ kind }) => kind === CLAIM.kind),
        "One bad file hides another",
      );
    return "loaded";
  },
  blowUps: {
    "gzip bomb": () => ({ gzip: gzipBomb() }),
    "patch that copies itself": () =>
      withFile(
        BUNDLES[1],
        "overlays/prod/service_patch.yaml",
        stringify(Array.from({ length: 60 }, (_, n) => ({ op: "copy", from: "/spec", path: `/spec/${n}` }))),
      ),
    ...named("Chart.yaml", mapped(YAML_BLOW_UPS, inChartYaml)),
  },
  slowBlowUps: {
    "millions of values": () => ({ gzip: gzipped("{},", 60, ['{"resources":[', "{}]}"]) }),
    "many small gzip bombs": () => {
      const gzip = gzipped("a", 50);
      return many(80, (n) => bomb(`${n}.yaml`, gzip));
    },
    "patch with a long list": () => {
      const containers = Array.from({ length: 20_000 }, (_, n) => ({ name: `c${n}` }));
      const web = { ...OBJECTS[4], spec: { template: { spec: { containers } } } };
      return withFile({ ...BUNDLES[1], "web.yaml": web }, "overlays/prod/web_patch.yaml", JSON.stringify(web));
    },
    "a folder for each file": () => many(19_000, (n) => ({ name: `${n}/${n % 2 ? "fleet" : "a"}.yaml` })),
    "a long path": () => many(1, () => ({ name: `${"charts/a/".repeat(200_000)}!` })),
    ...named("Chart.yaml", mapped(SLOW_YAML_BLOW_UPS, inChartYaml)),
    ...named("raw YAML", mapped({ ...YAML_BLOW_UPS, ...SLOW_YAML_BLOW_UPS }, inRawYaml)),
  },
};
