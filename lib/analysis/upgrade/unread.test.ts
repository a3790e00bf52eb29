import { expect, test } from "vitest";
import { trimmedDeployment } from "@/lib/cluster/trimmed-deployment";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { object } from "../pending/world.fixture";
import { appliedOn, withCopies } from "./applied.fixture";
import { UpgradePlanner } from "./planner";
import { CHART, sourceOf } from "./staged.fixture";

const PROD_1 = "fleet-default/prod-1";

async function planned(scene, { hasCopies = true, route = "none", hasLeftovers } = {}) {
  const management = appliedOn(scene).map(trimmedDeployment);
  const saved = sourceOf(hasCopies ? withCopies(management, scene) : management);
  const source = {
    ...saved,
    now: () => Date.parse("2030-01-10T00:00:00Z"),
    cluster: (id) => ({ ...saved.cluster(id), route }),
  };
  const fleet = source.fleet();
  const planner = new UpgradePlanner(source);
  const read = () => source.cluster(PROD_1).read();
  const [plan] = (await planner.plan({ fleet, deployment: fleet.all(BUNDLE_DEPLOYMENTS)[0], read, hasLeftovers }))
    .plans;
  return plan && { ...plan, sides: planner.partVersionsOf(plan.upgrade.key) };
}

const harmless = { values: { motto: "old" }, next: { values: { motto: "new" } } };

test("a harmless upgrade is routine, and both sides of its diff are real", async () => {
  const { sides, ...plan } = await planned(harmless);
  expect(plan).toMatchObject({ risk: "routine", basis: "status", unknowns: [] });
  expect([...sides.objects.values()]).toMatchObject([
    { before: { data: { motto: "old" } }, after: { data: { motto: "new" } } },
  ]);
});

test.each([
  [
    "the applied version was not copied",
    { ...harmless, next: { files: { ...CHART, "a.txt": "a" } } },
    { hasCopies: false },
  ],
  ["the cluster has a route, and is only down", harmless, { route: "secret" }],
])("it is unknown when %s", async (_, scene, more) => expect((await planned(scene, more)).risk).toBe("unknown"));

test("a dropped claim is lost, unless its resource policy keeps it", async () => {
  const objects = [object("ConfigMap", "shop/settings"), object("PersistentVolumeClaim", "shop/data")];
  const scene = { objects, values: { persistence: true }, next: { values: { persistence: false } } };
  const kept = CHART["templates/all.yaml"].replace(
    "name: data",
    "name: data, annotations: { helm.sh/resource-policy: keep }",
  );
  expect((await planned(scene)).risk).toBe("data-loss");
  expect((await planned({ ...scene, files: { ...CHART, "templates/all.yaml": kept } })).objects).toMatchObject([
    { outcome: "kept" },
  ]);
});

const withPassword = (expression) => ({
  ...harmless,
  objects: [object("ConfigMap", "shop/settings"), object("Secret", "shop/db"), object("StatefulSet", "shop/db")],
  files: {
    ...CHART,
    "templates/db.yaml": `{{- $old := lookup "v1" "Secret" .Release.Namespace "db" }}
apiVersion: v1
kind: Secret
metadata: { name: db }
data: { password: {{ ${expression} }} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  volumeClaimTemplates: [{ metadata: { name: data } }]
  template:
    spec:
      containers:
        - name: db
          image: postgres:16
          volumeMounts: [{ name: data, mountPath: /var/lib/postgresql/data }]
          env: [{ name: POSTGRES_PASSWORD, valueFrom: { secretKeyRef: { name: db, key: password } } }]
`,
    // The agent's dry run answers a lookup only if some template calls nothing else.
    "templates/_plain.tpl": '{{ define "plain" }}{{ lookup "v1" "Secret" "shop" "db" }}{{ end }}',
  },
});

test.each([
  ["keeps by a lookup", 'dig "data" "password" (randAlphaNum 16 | b64enc) $old', "routine"],
  ["makes anew", "randAlphaNum 16 | b64enc", "outage"],
])("a generated password that the chart %s", async (_, expression, risk) =>
  expect(await planned(withPassword(expression))).toMatchObject({ risk, unknowns: [] }),
);

test("a first install passes, unless the bundle was there before", async () => {
  const scene = { objects: [], status: { appliedDeploymentID: undefined, release: undefined } };
  expect(await planned(scene)).toBeUndefined();
  const { risk, unknowns } = await planned(scene, { hasLeftovers: true });
  expect([risk, unknowns.join()]).toEqual(["unknown", expect.stringContaining("app was on this cluster before")]);
});

const has = (api) => `(.Capabilities.APIVersions.Has "${api}")`;
const guardedBy = (condition) => ({
  ...CHART,
  "templates/web.yaml": `{{- if ${condition} }}
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
{{- end }}
`,
});
const SINCE = (minor) => `semverCompare ">=1.${minor}-0" .Capabilities.KubeVersion.Version`;
const FINDS = (name) => `lookup "v1" "Secret" "other" "${name}"`;

test.each([
  ["the same API", has("x.io/v1"), has("x.io/v1"), true],
  ["the same version", SINCE(25), SINCE(25), true],
  ["another API", has("x.io/v1"), has("x.io/v2"), false],
  ["the opposite", has("x.io/v1"), `not ${has("x.io/v1")}`, false],
  ["a later version", SINCE(25), SINCE(30), false],
  ["another lookup", FINDS("a"), FINDS("b"), false],
])("a deployed object that then depends on %s", async (_, before, after, stays) => {
  const objects = [object("ConfigMap", "shop/settings"), object("Deployment", "shop/web")];
  const plan = await planned({ objects, files: guardedBy(before), next: { files: guardedBy(after) } });
  expect(plan.objects.map(({ name }) => name)).toEqual(stays ? [] : ["web"]);
  expect(plan.risk === "routine").toBe(stays);
});

test("an object that was not deployed can only be added, whatever it comes to depend on", async () => {
  const scene = { files: guardedBy(has("x.io/v1")), next: { files: guardedBy(has("x.io/v2")) } };
  expect((await planned(scene)).risk).toBe("routine");
});

const HOUR_AGO = "2030-01-09T23:00:00Z";
const waiting = { helm: { waitForJobs: true, timeoutSeconds: 600 } };
const unready = (error) => [{ kind: "Job", namespace: "shop", name: "migrate-1", summary: { error } }];

test.each([
  ["is new, and reported as ready,", "unknown", {}],
  ["has no known age", "unknown", { createdAt: null }],
  ["was made two days ago", "routine", { createdAt: "2030-01-08T00:00:00Z" }],
  ["has yet to start", "unknown", { createdAt: "2030-01-08T00:00:00Z", nonReadyStatus: unready(false) }],
  ["has failed", "routine", { nonReadyStatus: unready(true) }],
  [
    "is gone",
    "routine",
    { resources: [], modifiedStatus: [{ ...unready()[0], apiVersion: "batch/v1", missing: true }] },
  ],
  ["was waited for", "routine", { options: waiting }],
  ["had waitForJobs, which does nothing with no timeout", "unknown", { options: { helm: { waitForJobs: true } } }],
  ["is past its deadline", "routine", { deadline: 600 }],
  ["may run for a week", "unknown", { deadline: 7 * 24 * 3600, createdAt: "2030-01-08T00:00:00Z" }],
])("a renamed Job that %s is %s", async (_, risk, { createdAt = HOUR_AGO, options, deadline, ...reported }) => {
  const job = `apiVersion: batch/v1
kind: Job
metadata: { name: "migrate-{{ .Values.step }}" }
spec: { ${deadline ? `activeDeadlineSeconds: ${deadline},` : ""} template: { spec: { containers: [{ name: main, image: migrate }] } } }
`;
  const resources = [{ apiVersion: "batch/v1", kind: "Job", namespace: "shop", name: "migrate-1", createdAt }];
  const plan = await planned({
    files: { ...CHART, "templates/all.yaml": job },
    options,
    values: { step: 1 },
    next: { values: { step: 2 }, options: waiting },
    status: { ready: true, resources, ...reported },
  });
  expect(plan.risk).toBe(risk);
  const said = risk === "routine" ? plan.upgrade.checked : plan.unknowns;
  expect(said).toContainEqual(expect.stringMatching(/migrate-1 (is taken to have ended|may still be running)/));
});
