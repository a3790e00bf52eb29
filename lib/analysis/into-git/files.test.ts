import { describe, expect, test } from "vitest";
import { owner } from "@/lib/policy/visitor";
import { previewGitPatch, recordGitPatch } from "@/lib/server/dashboard/drift-actions/into-git";
import { labelled, reportOn } from "../drift-scan/drift.fixture";
import { bundle, deployment, gitRepo, object } from "../pending/world.fixture";
import { CHART, containerOf, dashboardOver, drifted, named, PASSWORD, taken } from "./into-git.fixture";

const API = `# The shop's API.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2   # one for each zone
  template:
    spec:
      containers:
      - name: proxy
        image: example/proxy:2
      - name: api
        image: "example/api:1.4"
        env:
        - {name: MODE, value: web}
        ports:
        - containerPort: 80
`;
const SETTINGS = `apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  app.conf: |
    password = ${PASSWORD}
    limit = 5
    mode = web
`;
const SERVICE = "apiVersion: v1\nkind: Service\nmetadata: { name: api }\nspec: { ports: [{ port: 80 }] }\n";
const TWO = { clusters: { "prod-1": {}, "prod-2": {} }, on: ["prod-1"] };
const PLAIN = { "api.yaml": API, "more.yaml": `${SETTINGS}---\n${SERVICE}` };

const hotfix = (objects) => {
  const [, api] = named(objects, "Deployment").spec.template.spec.containers;
  api.image = "example/api:1.5";
  api.env.push({ name: "DEBUG", value: "true" });
};
const withoutService = (objects) => objects.filter(({ kind }) => kind !== "Service");
const orphan = (annotations) => (objects) => [
  ...objects,
  labelled(
    object("ConfigMap", "shop/old", {
      data: { mode: "a" },
      metadata: { labels: { "app.kubernetes.io/managed-by": "Helm" }, annotations },
    }),
  ),
];
const OURS = { "meta.helm.sh/release-name": "infra-shop", "meta.helm.sh/release-namespace": "shop" };

describe("plain YAML", () => {
  test("gets a diff that changes only those lines", async () => {
    const { files, steps, where } = await taken({ files: PLAIN }, hotfix);
    expect(files["api.yaml"]).toBe(
      API.replace("1.4", "1.5").replace("web}\n", 'web}\n        - name: DEBUG\n          value: "true"\n'),
    );
    expect([steps, where]).toEqual([[], "The patch is for the folder shop, in the GitRepo infra, at commit aaaaaaa."]);
  });

  test("gets an overlay for some clusters, and the others are rendered too", async () => {
    const { files, options, proof } = await taken({ files: PLAIN, ...TWO }, hotfix);
    expect(Object.keys(files)).toContain("overlays/api-deployment/api_patch.yaml");
    expect(options.targetCustomizations).toEqual([
      { name: "prod-1", clusterName: "prod-1", yaml: { overlays: ["api-deployment"] } },
    ]);
    expect(proof.join()).toContain("same objects as before for fleet-default/prod-2");
  });

  const raiseLimit = (objects) => {
    const { data } = named(objects, "ConfigMap");
    data["app.conf"] = data["app.conf"].replace("limit = 5", "limit = 9");
  };

  test("keeps a secret value out of the diff's context", async () => {
    const { files, download, steps } = await taken({ files: PLAIN }, raiseLimit);
    expect([steps, files["more.yaml"]]).toEqual([[], PLAIN["more.yaml"].replace("limit = 5", "limit = 9")]);
    expect(download.text).not.toContain(PASSWORD);
  });

  test("gives no secret value for a mask that someone typed in", async () => {
    const files = {
      "api.yaml": API.replace("- containerPort: 80", `- containerPort: 80\n        args: [--password, ${PASSWORD}]`),
    };
    const { dashboard, rows } = await drifted({ files }, hotfix);
    const [mask] = (
      await dashboard.drift.group(rows[0].id)
    )[0].finding.desired.spec.template.spec.containers[1].args.slice(1);
    const { patch } = await drifted({ files }, (objects) => {
      named(objects, "Deployment").spec.template.spec.containers[1].args = [mask];
      containerOf(objects).command = [mask];
    });
    expect(await patch()).toMatchObject({ outcome: "none", steps: [] });
  });

  test("loses a deleted object, and its overlay is a copy that the admin makes where the file has a secret value", async () => {
    expect((await taken({ files: PLAIN }, withoutService)).files["more.yaml"]).toBe(SETTINGS);
    const { steps } = await taken({ files: PLAIN, ...TWO }, withoutService);
    expect(steps.slice(0, 2).map(({ text }) => text)).toEqual([
      "Copy more.yaml to overlays/api-service/more.yaml.",
      "In overlays/api-service/more.yaml, remove Service api.",
    ]);
  });

  test("loses a deleted object's whole file, for all clusters or for one", async () => {
    const files = { "api.yaml": API, "service.yaml": SERVICE };
    expect(Object.keys((await taken({ files }, withoutService)).files)).toEqual(["api.yaml"]);
    expect((await taken({ files, ...TWO }, withoutService)).places).toMatchObject([{ by: "overlay" }]);
  });

  test("gets a manifest for an orphan, which is not proved if Helm would refuse to take it over", async () => {
    const { files } = await taken({ files: PLAIN }, orphan(OURS));
    expect(files["old-configmap.yaml"]).toBe(
      "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: old\ndata:\n  mode: a\n",
    );
    const { patch } = await drifted({ files: PLAIN }, orphan({ ...OURS, "meta.helm.sh/release-name": "other" }));
    expect(await patch()).toMatchObject({ outcome: "unproved", doubts: [expect.stringContaining("takeOwnership")] });
  });

  test("gets no patch that would empty the bundle", async () => {
    const { patch } = await drifted({ files: { "service.yaml": SERVICE } }, withoutService);
    expect(await patch()).toMatchObject({
      outcome: "none",
      places: [{ reason: expect.stringContaining("only object") }],
    });
  });
});

describe("the proof", () => {
  const envOf = (objects) => named(objects, "Deployment").spec.template.spec.containers[1].env;
  /** Git has moved on to these files. */
  const withNewer = (files) => (objects) => {
    named(objects, "Bundle").spec.resources = Object.entries(files).map(([name, content]) => ({ name, content }));
    return objects;
  };

  test("tells an item that was added from the one that stood there, and finds it elsewhere on another cluster", async () => {
    const files = { "api.yaml": API.replace("web}\n", "web}\n        - {name: OLD, value: a}\n") };
    const { patch } = await drifted({ files, clusters: TWO.clusters }, (objects, cluster) => {
      envOf(objects).pop();
      envOf(objects).splice(cluster === "prod-1" ? 1 : 0, 0, { name: "NEW", value: "b" });
    });
    const { places, otherChanges, outcome } = await patch();
    expect([outcome, places.map(({ clusters }) => clusters.length), otherChanges]).toEqual(["proved", [2, 2], []]);
  });

  test("says why the upgrade is not routine", async () => {
    const reshape = withNewer({ "more.yaml": PLAIN["more.yaml"] });
    const { patch } = await drifted({ files: PLAIN, reshape }, withoutService);
    expect((await patch()).plans).toMatchObject([
      { risk: "outage", findings: [expect.stringContaining("Deployment api (deleted)")] },
    ]);
  });

  test("does not say that a version waits where none is known to", async () => {
    const reshape = withNewer({ "api.yaml": API, "more.yaml": SETTINGS });
    const { patch } = await drifted({ files: PLAIN, reshape }, withoutService);
    expect((await patch()).summary).toMatch(/^There is nothing to patch/);
  });

  test.each([
    ["prod-9", {}, "proved", "overlay"],
    ["prod-1", {}, "unproved", "overlay"],
    ["prod-1", { branch: "next" }, "proved", "file"],
  ])("minds a second GitRepo that deploys the folder to %s, with %j", async (on, spec, outcome, by) => {
    const second = [
      gitRepo("more", { paths: ["shop"], ...spec }),
      bundle("more-shop", { repo: "more" }),
      deployment("more-shop", { on, repo: "more", status: { appliedDeploymentID: undefined, release: undefined } }),
    ];
    const { patch } = await drifted({ files: PLAIN, reshape: (objects) => [...objects, ...second] }, hotfix);
    expect(await patch()).toMatchObject({ outcome, places: [{ by }, { by }] });
  });
});

describe("kustomize", () => {
  const slower = (objects) => {
    named(objects, "Deployment").spec.minReadySeconds = 30;
  };

  test("patches what a chart has no value for", async () => {
    const { places, options } = await taken({ files: CHART, ...TWO }, slower);
    expect(places).toMatchObject([{ by: "kustomize", reason: expect.stringContaining("No Helm value was found") }]);
    expect(options.targetCustomizations[0].kustomize).toEqual({ dir: "kustomize/api-deployment" });
  });

  test("keeps the newline at the end of a file in a ConfigMap", async () => {
    const { places } = await taken({ files: CHART }, (objects) => {
      named(objects, "ConfigMap").data["app.conf"] += "retries = 3\n";
    });
    expect(places).toMatchObject([{ by: "kustomize" }]);
  });

  test("keeps what a chart's kustomization did, for some clusters", async () => {
    const files = { ...CHART, "kustomization.yaml": "# For the invoices.\ncommonAnnotations:\n  team: shop\n" };
    const patch = await taken({ files, ...TWO }, slower);
    expect(patch.files["kustomize/api-deployment/kustomization.yaml"]).toMatch(
      /^# For the invoices[\s\S]*minReadySeconds: 30/,
    );
  });

  const BUILT = {
    "fleet.yaml": "kustomize: { dir: base }\n",
    "base/api.yaml": API,
    "base/kustomization.yaml":
      "namePrefix: eu-\nresources: [api.yaml]\nimages:\n- name: example/api\n  newTag: '1.3'\n",
  };

  test("changes the manifest, or the kustomization's own field that would undo a patch", async () => {
    expect((await taken({ files: BUILT }, slower)).files["base/api.yaml"]).toContain("minReadySeconds: 30");
    expect((await taken({ files: BUILT }, hotfix)).files["base/kustomization.yaml"]).toContain("newTag: '1.5'");
  });

  test("builds on the kustomization for some clusters, and keeps the order of the containers", async () => {
    const { files, otherChanges } = await taken({ files: BUILT, ...TWO }, hotfix);
    expect([files["kustomize/eu-api-deployment/kustomization.yaml"], otherChanges]).toEqual([
      expect.stringContaining("../../base"),
      [],
    ]);
  });
});

test("a kustomization that other clusters build on is left as it is", async () => {
  const files = {
    "fleet.yaml":
      "kustomize: { dir: base }\ntargetCustomizations: [{ clusterName: prod-2, kustomize: { dir: large } }]\n",
    "base/api.yaml": API,
    "base/kustomization.yaml": "resources: [api.yaml]\n",
    "large/kustomization.yaml": "resources: [../base]\n",
  };
  const { steps } = await taken({ files, ...TWO }, hotfix);
  expect(steps).toMatchObject([{ text: "In fleet.yaml, in the list targetCustomizations, add this at the end:" }]);
});

describe("the request", () => {
  test("needs the permission, and clusters that the row has", async () => {
    const { patch } = await drifted({ files: PLAIN, ...TWO }, hotfix);
    await expect(patch({}, { user: "bo", may: (it) => it === "view" })).rejects.toMatchObject({ status: 403 });
    await expect(patch({ clusters: ["fleet-default/prod-2"] })).rejects.toMatchObject({ status: 409 });
  });

  test("for some of a row's clusters says that the deploy may undo the edit on the others", async () => {
    const { patch, dashboard, rows } = await drifted({ files: PLAIN, clusters: TWO.clusters }, hotfix);
    const clusters = ["fleet-default/prod-2"];
    const { notes, download } = await patch({ clusters });
    expect(notes[0]).toContain("Deployment api on fleet-default/prod-1");
    await expect(
      recordGitPatch(dashboard, owner("ana"), rows[0].id, { clusters, digest: download.digest }),
    ).rejects.toThrow("snapshot");
  });

  test("on a cluster with no route takes a deletion, and says why it cannot take an edit", async () => {
    const api = { apiVersion: "apps/v1", kind: "Deployment", metadata: { namespace: "shop", name: "api" } };
    const reports = [
      reportOn({ ...api, apiVersion: "v1", kind: "Service" }, { missing: true }),
      reportOn(api, { patch: { spec: { replicas: 2 } } }),
    ];
    const dashboard = await dashboardOver({ files: PLAIN }, {}, { "prod-1": reports });
    const { rows } = await dashboard.drift.list(new URLSearchParams());
    expect(await Promise.all(rows.map(({ id }) => previewGitPatch(dashboard, owner("ana"), id, {})))).toMatchObject([
      { outcome: "proved", diff: expect.stringContaining("-kind: Service") },
      { outcome: "none", summary: expect.stringContaining("needs a route") },
    ]);
  });
});
