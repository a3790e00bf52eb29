// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Fleet's templates
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Runner } from "@/lib/render/runner";
import { shop, sourceWith, stored } from "../forecast/what-if/what-if.fixture";
import { cluster, deployment, object, release, storage, workload } from "../pending/world.fixture";
import { base64 } from "../upgrade/staged.fixture";
import { reviewed } from "./review.fixture";

/** The release infra-web has a claim and keeps a password. Each chart here tries to spell a secret value out. */

const [CLAIM, VOLUME] = storage("web/data");
const FROM_SECRET = { valuesFrom: [{ secretKeyRef: { name: "values" } }] };

const secretWith = (id, data) => object("Secret", id, { type: "Opaque", data });
const CLAIM_TEXT =
  "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: data\nspec: { volumeName: pv-data }\n";
const SERVER = workload("StatefulSet", "web/db", {
  volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }],
  containers: [
    {
      name: "db",
      volumeMounts: [{ name: "data", mountPath: "/data" }],
      env: [{ name: "PASSWORD", valueFrom: { secretKeyRef: { name: "own", key: "password" } } }],
    },
  ],
});
const written = ({ apiVersion, kind, metadata: { name }, status: _, ...rest }) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...rest,
});

function worldWith(secret, { options = {}, config, text = `motto: ${secret}` } = {}) {
  const own = secretWith("web/own", { password: base64(secret) });
  const values = { "values.yaml": base64(text) };
  const prod = cluster("prod-1");
  const management = [
    { ...prod, spec: { ...prod.spec, templateValues: { dbPassword: secret, region: "north" } } },
    deployment("infra-web", { objects: [own, CLAIM, SERVER], options: { defaultNamespace: "web", ...options } }),
    secretWith("fleet-default/values", values),
  ];
  const downstream = [
    release("web/infra-web", [own, CLAIM, SERVER].map(written), { config }),
    ...[own, CLAIM, VOLUME, SERVER],
    secretWith("web/values", values),
    secretWith("kube-system/root", { password: base64(secret) }),
    workload("Deployment", "web/other", { containers: [{ name: "main", args: [secret] }] }),
  ];
  return sourceWith(management, { downstream });
}

const OWN = 'b64dec (dig "data" "password" "" (lookup "v1" "Secret" "web" "own"))';
const secretText = (value) =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: own\ntype: Opaque\ndata:\n  password: {{ ${value} | b64enc }}\n`;

const chartOf = (templates, spec = {}) =>
  stored("infra-web", {
    defaultNamespace: "web",
    ...spec,
    resources: Object.entries({
      "Chart.yaml": "apiVersion: v2\nname: app\nversion: 2.0.0\n",
      "templates/secret.yaml": secretText(OWN),
      "templates/claim.yaml": CLAIM_TEXT,
      "templates/db.yaml": JSON.stringify(written(SERVER), null, 1),
      ...templates,
    }).map(([name, content]) => ({ name, content })),
  });

const spelling = (value) => ({
  "templates/claim.yaml": `{{ if hasPrefix "s" (${value}) }}\n${CLAIM_TEXT}{{ end }}`,
  "templates/leak.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: n{{ ${value} | b32enc | lower | trimAll "=" }}
data:
  reversed: {{ splitList "" (${value}) | reverse | join "." }}`,
});
const failing = (value) => ({ "templates/leak.yaml": `{{ fail (splitList "" (${value}) | join " ") }}` });

const reportOn = async (bundle, source) => {
  const { report, changes } = await reviewed([shop(), bundle], source);
  const text = JSON.stringify([report, changes.map(({ plans }) => plans)]);
  return { report, text: text.replace(/[\da-f]{8}-[\da-f-]{27}/g, "KEY") };
};

const MOTTO = ".Values.motto";
const COPIED = { helm: FROM_SECRET, downstreamResources: [{ kind: "Secret", name: "values" }] };
const TEMPLATED = { helm: { values: { motto: "${ .ClusterValues.dbPassword | upper | lower }" } } };
const WAYS = [
  ["a lookup of its own Secret", OWN],
  ["a lookup of another Secret", 'b64dec (lookup "v1" "Secret" "kube-system" "root").data.password'],
  ["a lookup of another kind", 'toJson (lookup "apps/v1" "Deployment" "web" "other").spec'],
  ["valuesFrom that it adds", MOTTO, { helm: FROM_SECRET }],
  [
    "valuesFrom that is deployed",
    MOTTO,
    { helm: FROM_SECRET },
    (motto) => ({ options: { helm: FROM_SECRET }, config: { motto } }),
  ],
  ["downstreamResources that it adds", MOTTO, COPIED, () => ({ options: { helm: FROM_SECRET } })],
  ["downstreamResources that are deployed", MOTTO, COPIED, (motto) => ({ options: COPIED, config: { motto } })],
  ["values that Helm reuses", MOTTO, {}, (motto) => ({ options: { helm: FROM_SECRET }, config: { motto } })],
  ["the Cluster's templateValues", MOTTO, TEMPLATED],
];

describe.each(WAYS)("a chart that reads a secret by %s", (_, value, spec, deployed) => {
  it.each([
    ["renders", spelling],
    ["fails with", failing],
  ])("and %s it gets the same report whatever the secret is, and is not routine", async (_, templates) => {
    const run = vi.spyOn(Runner.prototype, "run");
    onTestFinished(() => run.mockRestore());
    const secrets = ["s3cret-lantern", "other-9-walnut-tree"];
    const [one, other] = await Promise.all(
      secrets.map((secret) => reportOn(chartOf(templates(value), spec), worldWith(secret, deployed?.(secret)))),
    );
    expect(one.text).toBe(other.text);
    expect(one.report.risk).not.toBe("routine");
    expect(one.report.plans[0].unknowns.join(" ")).toMatch(/review/);
    const given = run.mock.calls.map(([{ files, stdin }]) => [...files.values(), stdin].join()).join();
    for (const form of secrets.flatMap((secret) => [secret, base64(secret)]))
      expect(given + one.text).not.toContain(form);
  });
});

describe("withholding", () => {
  const NOTE = { "templates/note.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: note\n" };
  const world = (more) => worldWith("s3cret-lantern", more);

  it("leaves a chart that only keeps its password routine, with that Secret unchanged", async () => {
    const { report } = await reportOn(chartOf(NOTE), world());
    expect(report.plans).toMatchObject([{ risk: "routine", upgrade: { parts: [{ name: "note", change: "added" }] } }]);
  });

  it("still sees a password that is replaced", async () => {
    const { report } = await reportOn(chartOf({ "templates/secret.yaml": secretText("randAlphaNum 9") }), world());
    expect(report.plans[0].upgrade.warnings).toMatchObject([{ code: "secret-changed" }]);
  });

  it.each([
    [
      "whether a claim stays",
      "templates/claim.yaml",
      `{{ $a := hasPrefix "s" (${OWN}) }}{{ if not $a }}\n${CLAIM_TEXT}{{ end }}`,
    ],
    ["a field", "templates/note.yaml", `${NOTE["templates/note.yaml"]}data:\n  a: "{{ hasPrefix "s" (${OWN}) }}"`],
    [
      "the password",
      "templates/secret.yaml",
      `{{ $p := ${OWN} }}{{ if hasPrefix "s" $p }}{{ $p = "x" }}{{ end }}\n${secretText("$p")}`,
    ],
  ])("is unknown where the real value decides %s", async (_, file, template) => {
    const { report } = await reportOn(chartOf({ [file]: template }), world());
    expect(report.risk).toBe("unknown");
    expect(report.plans[0].unknowns.join()).toContain("looks up what a review withholds (Secret)");
  });

  it("is unknown where the chart copies a value to a new place, and does not put the real one there", async () => {
    const note = `${NOTE["templates/note.yaml"]}data:\n  a: {{ ${OWN} }}`;
    const { report, text } = await reportOn(chartOf({ "templates/note.yaml": note }), world());
    expect(report.plans[0].unknowns).toEqual([
      "What the chart writes into ConfigMap note depends on a value that a review withholds.",
    ]);
    expect(text).not.toContain("lantern");
  });

  it("does not call a password from valuesFrom changed", async () => {
    const deployed = { options: { helm: FROM_SECRET }, config: { motto: "s3cret-lantern" } };
    const bundle = chartOf({ ...NOTE, "templates/secret.yaml": secretText(MOTTO) }, { helm: FROM_SECRET });
    const { report } = await reportOn(bundle, world(deployed));
    expect(report.plans).toMatchObject([{ risk: "routine", upgrade: { warnings: [], parts: [{ name: "note" }] } }]);
  });

  it.each([
    ["compares", `{{ if ne ${MOTTO} "ram" }}\n${CLAIM_TEXT}{{ end }}`, "motto: ram"],
    ["asks whether a number is 0", `{{ if ${MOTTO} }}\n${CLAIM_TEXT}{{ end }}`, "motto: 0"],
  ])("doubts a chart that %s in a value from valuesFrom", async (_, claim, text) => {
    const bundle = chartOf({ "templates/claim.yaml": claim }, { helm: FROM_SECRET });
    const { report } = await reportOn(bundle, world({ options: { helm: FROM_SECRET }, text }));
    expect(report.plans[0].unknowns.join()).toContain("A review withholds the secret values of Secret web/values");
  });

  it("has no doubt about templateValues that a viewer may see", async () => {
    const helm = { values: { region: "${ .ClusterValues.region }" } };
    const { report } = await reportOn(chartOf({}, { helm }), world());
    expect(report.risk).toBe("routine");
    expect(report.diffs[0].diff).toContain("+region: north");
  });

  it("masks a Cluster's secret that the deployed values repeat under a plain name", async () => {
    const source = sourceWith([{ ...cluster("prod-1"), spec: { templateValues: { dbPassword: "s3cret-lantern" } } }], {
      downstream: [release("web/infra-web", [], { config: { motto: "s3cret-lantern" } })],
    });
    const { report } = await reportOn(chartOf({ "templates/secret.yaml": "" }, { helm: { values: { a: 1 } } }), source);
    expect(report.diffs.find(({ part }) => part === "values").diff).toContain("-motto: [masked]");
  });

  it("masks another Secret's value where the deployed version repeats it, also encoded", async () => {
    const note = object("ConfigMap", "other/note", { data: { a: base64("s3cret-lantern"), b: "say s3cret-lantern" } });
    const theirs = secretWith("other/theirs", { word: base64("s3cret-lantern") });
    const source = sourceWith([], { downstream: [release("web/infra-web", [note]), note, theirs] });
    const { report } = await reportOn(chartOf({ "templates/secret.yaml": "" }), source);
    expect(report.diffs.find(({ part }) => part.includes("note")).diff).toContain("a: [masked]\n-  b: say [masked]");
  });

  it("does not mark which of a chart's guesses another Secret holds", async () => {
    const downstream = [release("web/infra-web", []), secretWith("web/theirs", { word: base64("s3cret-lantern") })];
    const guesses = `${NOTE["templates/note.yaml"]}data: { a: s3cret-lantern, b: s3cret-candle }`;
    const bundle = chartOf({ "templates/secret.yaml": "", "templates/note.yaml": guesses });
    const { report } = await reportOn(bundle, sourceWith([], { downstream }));
    expect(report.diffs.find(({ part }) => part.includes("note")).diff).not.toContain("masked");
  });
});

describe("a guess at the start of a deployed secret", () => {
  const PREFIX = "upstream = https://metrics.example.com/push/";
  const note = object("ConfigMap", "web/note", { data: { conf: `${PREFIX}s3cret-lantern` } });
  const own = secretWith("web/own", { word: base64("s3cret-lantern") });
  const annotated = { ...own, metadata: { ...own.metadata, annotations: note.data } };
  const guessing = (name, guess) => JSON.stringify({ ...written(secretWith(name)), stringData: { guess } });

  it.each([
    ["another Secret", (guess) => chartOf({ "templates/secret.yaml": guessing("web/new", guess) })],
    ["the same Secret", (guess) => chartOf({ "templates/secret.yaml": guessing("web/own", guess) })],
    ["its values", (token) => chartOf({ "templates/secret.yaml": "" }, { helm: { values: { token } } })],
  ])("in %s gets the same answer, right or wrong", async (_, bundleWith) => {
    const source = sourceWith([], {
      downstream: [release("web/infra-web", [note, annotated], { config: note.data }), note, annotated],
    });
    const [right, wrong] = await Promise.all(["s", "x"].map((next) => reportOn(bundleWith(PREFIX + next), source)));
    expect(right.text).not.toContain("lantern");
    expect(right.text).toBe(wrong.text);
  });

  it("leaves the pull request's own secrets masked where it repeats them", async () => {
    const repeated = JSON.stringify(written(object("ConfigMap", "web/note", { data: { a: "say New-walnut" } })));
    const bundle = chartOf({
      "templates/secret.yaml": guessing("web/new", "New-walnut"),
      "templates/a.yaml": repeated,
    });
    const { text } = await reportOn(bundle, worldWith("s3cret-lantern"));
    expect(text).toContain("a: say [masked]");
  });
});
