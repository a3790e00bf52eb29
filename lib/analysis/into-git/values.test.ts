import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { contentOf, savedName } from "@/lib/render/fetch/saved";
import { base64 } from "../drift-scan/drift.fixture";
import { cluster, object } from "../pending/world.fixture";
import { CHART, containerOf, drifted, named, PASSWORD, podOf, taken } from "./into-git.fixture";
import { patchedSpec, specPatchOf } from "./scope";

const chart = (values = {}, options = {}) => ({
  ...CHART,
  "fleet.yaml": stringify({ ...options, helm: { values: { password: PASSWORD, ...values }, ...options.helm } }),
});
const scale = (objects) => {
  named(objects, "Deployment").spec.replicas = 3;
};
const THREE = { "prod-1": { site: "eu" }, "prod-2": { site: "eu" }, "prod-3": {} };

describe("a Helm value", () => {
  test("is found for a number, an image, a list, a map with a preset and an annotation", async () => {
    const { options, otherChanges, places, renders } = await taken({ files: chart() }, (objects) => {
      scale(objects);
      Object.assign(containerOf(objects), { image: "ghcr.io/acme/api:1.10" });
      containerOf(objects).env.push({ name: "DEBUG", value: "true" });
      containerOf(objects).resources.limits.cpu = "2";
      podOf(objects).metadata.annotations = { "example.com/team": "shop" };
    });
    expect(options.helm.values).toEqual({
      password: PASSWORD,
      replicaCount: 3,
      image: { registry: "ghcr.io", repository: "acme/api", tag: "1.10" },
      extraEnv: [{ name: "DEBUG", value: "true" }],
      resources: { limits: { cpu: "2", memory: "64Mi" } },
      podAnnotations: { "example.com/team": "shop" },
    });
    expect([otherChanges, places.map(({ by }) => by)]).toEqual([[], Array(5).fill("values")]);
    expect(renders.used).toBeLessThan(8);
  });

  test("is found for each line of a file, and as text for a number that Helm would print with an exponent", async () => {
    const { options } = await taken({ files: chart() }, (objects) => {
      named(objects, "ConfigMap").data["app.conf"] = "limit = 2000000\nsuccesses = 4\n";
    });
    expect(options.helm.values).toMatchObject({ limit: "2000000", probe: { successThreshold: 4 } });
  });

  test("says what else it changes, and the overlay that can be asked for changes nothing else", async () => {
    const { patch } = await drifted({ files: chart({ logLevel: "warn" }) }, (objects) => {
      containerOf(objects).args = ["--log=debug"];
    });
    expect(await patch()).toMatchObject({
      steps: [{ text: "In fleet.yaml, under helm.values, replace logLevel with:", yaml: "logLevel: debug\n" }],
      otherChanges: [{ object: { kind: "ConfigMap" }, text: "key level: warn → debug" }],
      summary: expect.stringContaining("1 other change"),
    });
    expect(await patch({ withoutValues: true })).toMatchObject({ places: [{ by: "kustomize" }], otherChanges: [] });
  });

  test("that was removed leaves an empty list, and not a null", async () => {
    const files = chart({ extraEnv: [{ name: "DEBUG", value: "1" }] });
    const { steps } = await taken({ files }, (objects) => {
      containerOf(objects).env.pop();
    });
    expect(steps.map(({ yaml }) => yaml)).toEqual(["extraEnv: []\n"]);
  });

  test("switches off an object that was deleted", async () => {
    const { options } = await taken({ files: chart() }, (objects) => objects.filter(({ kind }) => kind !== "Service"));
    expect(options.helm.values.service).toEqual({ enabled: false });
  });

  test("that valuesFrom overrides is named, and an overlay given", async () => {
    const setup = {
      files: chart({}, { helm: { valuesFrom: [{ configMapKeyRef: { name: "sizes" } }] } }),
      overriding: { replicaCount: 2 },
      onCluster: [object("ConfigMap", "shop/sizes", { data: { "values.yaml": "replicaCount: 2" } })],
    };
    const { places } = await taken(setup, scale);
    expect(places).toMatchObject([
      { by: "kustomize", reason: expect.stringMatching(/replicaCount.*ConfigMap shop\/sizes/) },
    ]);
  });

  test("that a template sets is replaced, and the patch says so", async () => {
    const setup = {
      files: chart({ image: { tag: `v\${ .ClusterLabels.api }` } }),
      clusters: { "prod-1": { api: "2" } },
    };
    const { notes, options } = await taken(setup, (objects) => {
      containerOf(objects).image = "docker.io/example/api:v3";
    });
    expect([options.helm.values.image.tag, notes.join()]).toEqual([
      "v3",
      expect.stringContaining("replaces a template"),
    ]);
  });

  test("goes into a diff that keeps the comments, where the Bundle has the file", async () => {
    const text = `helm:\n  values:\n    # Enough for now.\n    replicaCount: 2 # see the sizing\n    limit: 5\n    password: ${PASSWORD}\n`;
    const { files, steps, diff } = await taken({ files: { ...CHART, "fleet.yml": text } }, scale);
    expect([steps, files["fleet.yml"]]).toEqual([[], text.replace("Count: 2", "Count: 3")]);
    expect(diff).not.toContain(PASSWORD);
  });
});

describe("the scope", () => {
  const eu = (values) => ({ name: "eu", clusterSelector: { matchLabels: { site: "eu" } }, helm: { values } });
  const setup = (values, on, options = {}) => ({
    files: chart({}, { targetCustomizations: [eu(values)], ...options }),
    clusters: THREE,
    on,
  });

  test("of some clusters is a new entry before the old, which keeps what that gave", async () => {
    const { options, proof } = await taken(setup({ limit: 7 }, ["prod-2", "prod-3"]), scale);
    expect(options.targetCustomizations).toEqual([
      { ...eu({ limit: 7, replicaCount: 3 }), name: "prod-2", clusterName: "prod-2" },
      eu({ limit: 7 }),
      { name: "prod-3", clusterName: "prod-3", helm: { values: { replicaCount: 3 } } },
    ]);
    expect(proof.join()).toContain("1 other cluster stay exactly as they are");
  });

  test("of all clusters of an entry is that entry", async () => {
    const { options } = await taken(setup({ limit: 7 }, ["prod-1", "prod-2"]), scale);
    expect(options.targetCustomizations).toEqual([eu({ limit: 7, replicaCount: 3 })]);
  });

  test("of all clusters is the top level, and each entry that overrides the value", async () => {
    const { options } = await taken(setup({ replicaCount: 1 }), scale);
    expect(options).toMatchObject({
      helm: { values: { replicaCount: 3 } },
      targetCustomizations: [eu({ replicaCount: 3 })],
    });
  });

  test("is a last entry with only the change, where Fleet merges all that match", async () => {
    const { options } = await taken(setup({ limit: 7 }, ["prod-1"], { targetCustomizationMode: "AllMatches" }), scale);
    expect(options.targetCustomizations[1]).toEqual({
      name: "prod-1",
      clusterName: "prod-1",
      helm: { values: { replicaCount: 3 } },
    });
  });

  test("keeps an earlier entry's chart version, which Fleet would replace with the top level's", () => {
    const [canary, own, all] = [{ helm: { version: "2" } }, { clusterName: "prod-1" }, { clusterSelector: {} }];
    const spec = { helm: { chart: "shop", version: "1" }, targetCustomizationMode: "AllMatches" };
    const bundle = { spec: { ...spec, targets: [canary, own, all], targetRestrictions: [all] } };
    const helmFor = (...targets) => {
      const placements = [{ bundle, cluster: cluster("prod-1"), targets: [all, ...targets] }];
      const scope = { bundle, others: [{ targets: [all, canary] }], clusters: [] };
      const patch = specPatchOf(scope, [{ placements, edits: [{ keys: ["limit"], value: 7 }], defaults: {} }]);
      return patchedSpec(patch).targets.at(-2).helm;
    };
    expect([helmFor(canary), helmFor(canary, own)]).toEqual(Array(2).fill({ version: "2", values: { limit: 7 } }));
  });

  test("has the admin copy an entry with a secret value", async () => {
    const { steps, download } = await taken(setup({ password: "only-in-europe" }, ["prod-1"]), scale);
    expect(steps[0].text).toBe(
      'In fleet.yaml, copy the entry "eu" of targetCustomizations, and put the copy directly before it.',
    );
    expect(download.text).not.toContain("only-in-europe");
  });

  test("of many clusters is one entry, by the label that names them, and not all are rendered", async () => {
    const names = [...Array(8).keys()].map((nth) => `c-${nth}`);
    const clusters = Object.fromEntries(names.map((name) => [name, { "fleet.cattle.io/cluster": name }]));
    const { options, proof } = await taken({ files: chart(), clusters, on: names.slice(1) }, scale);
    expect(options.targetCustomizations).toMatchObject([
      { clusterSelector: { matchExpressions: [{ values: names.slice(1) }] } },
    ]);
    expect(proof[1]).toMatch(/^Not rendered themselves.*c-6, fleet-default\/c-7\.$/);
  });

  test("of a Bundle with no GitRepo is a target of its own", async () => {
    const spec = {
      metadata: { labels: {} },
      targets: [{ name: "all", clusterSelector: {} }],
      targetRestrictions: undefined,
    };
    const { patch } = await drifted({ files: chart(), clusters: THREE, on: ["prod-1"], spec }, scale);
    expect(await patch()).toMatchObject({
      outcome: "proved",
      steps: [
        {
          text: "In the Bundle fleet-default/infra-shop, in the list spec.targets, add this directly before item 1 (all):",
        },
      ],
    });
  });
});

test("a HelmOp gets a value with its default target kept, and no overlay", async () => {
  const helm = { repo: "https://charts.example.com", chart: "shop", version: "1.0.0" };
  const files = Object.fromEntries(Object.entries(CHART).map(([name, text]) => [`shop/${name}`, text]));
  function reshape(objects) {
    const bundle = named(objects, "Bundle");
    const saved = contentOf(savedName({}, { options: { helm } }), { files: bundle.spec.resources });
    Object.assign(bundle.spec, { resources: undefined, helmOpOptions: {} });
    for (const { kind, spec } of objects) if (kind === "BundleDeployment") spec.helmChartOptions = {};
    return [...objects, saved, object("HelmOp", "fleet-default/infra-shop", { spec: { helm } })];
  }
  const metadata = { labels: { "fleet.cattle.io/fleet-helm-name": "infra-shop" } };
  const spec = { helm, metadata, targets: [{ name: "default", clusterSelector: {} }], targetRestrictions: undefined };
  const { patch } = await drifted({ files, spec, reshape, clusters: THREE, on: ["prod-1"] }, (objects) => {
    scale(objects);
    named(objects, "Deployment").spec.minReadySeconds = 9;
  });
  expect(await patch()).toMatchObject({
    outcome: "partial",
    places: [{ by: "values" }, { reason: expect.stringContaining("A HelmOp has no files") }],
    steps: [
      {
        text: "In the HelmOp fleet-default/infra-shop, under spec, add:",
        yaml: expect.stringMatching(/^targets:\n {2}- name: prod-1\n[\s\S]*replicaCount: 3\n {2}- name: default\n/),
      },
    ],
  });
});

describe("no secret value reaches the answer", () => {
  const answerTo = async (files, edit, more) => {
    const patch = await (await drifted({ files, ...more }, edit)).patch();
    expect(JSON.stringify(patch)).not.toMatch(new RegExp(`${PASSWORD}|${base64(PASSWORD)}|typed-by-hand|MNXXE4TF`));
    return patch;
  };

  test("from a Secret's drift", async () => {
    const patch = await answerTo(chart(), (objects) => {
      named(objects, "Secret").data.password = base64("typed-by-hand");
    });
    expect(patch).toMatchObject({ outcome: "none", places: [{ reason: expect.stringContaining("SealedSecret") }] });
    expect(patch.download).toBeUndefined();
  });

  test("from an edit that the chart would run as a template", async () => {
    const patch = await answerTo(chart(), (objects) => {
      podOf(objects).metadata.annotations = { note: "{{ .Values.password | b32enc }}" };
    });
    expect(patch).toMatchObject({ outcome: "proved", places: [{ by: "kustomize" }], renders: { used: 0 } });
  });

  test("from an edit that makes the chart print one in a form that no mask knows", async () => {
    const { otherChanges } = await answerTo(chart(), (objects) => {
      containerOf(objects).args = ["--log=trace"];
    });
    expect(otherChanges.map(({ text }) => text)).toEqual(["key level: info → trace", "key dump: changes"]);
  });

  test("from a list that a new entry must repeat, and that patch is not offered", async () => {
    const files = chart({ extraEnv: [{ name: "DB_PASSWORD", value: PASSWORD }] });
    const edit = (objects) => void containerOf(objects).env.push({ name: "DEBUG", value: "1" });
    const patch = await answerTo(files, edit, { clusters: THREE, on: ["prod-1"] });
    expect([patch.download, patch.summary]).toEqual([undefined, expect.stringContaining("cannot be applied as it is")]);
    expect((await answerTo(files, edit)).steps).toMatchObject([
      { action: "insert", yaml: '- name: DEBUG\n  value: "1"\n' },
    ]);
  });

  test.each(["prod-2", "retired"])("from the entry of %s, next to the change", async (name) => {
    const text = `targetCustomizations:\n- clusterName: ${name}\n  helm:\n    values:\n      licence: typed-by-hand\n`;
    const { diff, proof } = await answerTo({ ...CHART, "fleet.yml": text }, scale, { clusters: THREE, on: ["prod-1"] });
    expect(diff).toContain("+- name: prod-1");
    // That file is one of the Bundle's.
    expect(proof).toContain("The options of the bundle's 2 other clusters stay exactly as they are.");
  });

  test("and the rest of an edit is taken without it", async () => {
    const patch = await answerTo(chart(), (objects) => {
      scale(objects);
      containerOf(objects).env.push({ name: "API_TOKEN", value: "typed-by-hand" });
    });
    expect(patch).toMatchObject({ outcome: "partial", steps: [{ yaml: "replicaCount: 3\n" }] });
  });
});
