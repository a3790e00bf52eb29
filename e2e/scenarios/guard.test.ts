import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { LIFT_COMMAND, RULES_NAME } from "@/lib/admission/guard/manifests";
import { isWithin } from "@/lib/fleet/version";
import { decodeRecord, encodeRecord } from "@/lib/helm/release";
import { APPROVALS, POLICIES } from "@/lib/holds/guard-records";
import {
  CLAIMS,
  CONFIG_MAPS,
  CRDS,
  DEPLOYMENTS,
  NAMESPACES,
  PODS,
  SECRETS,
  VALIDATING_WEBHOOKS,
} from "@/lib/kube/resources";
import { eventually, outcomesIn } from "./support/admin";
import { chart, FAILING_DELETE_HOOK } from "./support/charts";
import { claimOf, crdOf, DASHBOARD, podOf, useGuard } from "./support/guard";
import { commandOn } from "./support/recovery";
import { useStage } from "./support/stage";
import { NO_CLAIMS, upgradesOf, withValues } from "./support/upgrades";
import { worldOf } from "./support/world";

const PROD = "fleet-default/prod-1";
const IS_OLD = isWithin(process.env.FLEET_VERSION, "<0.15.0");
const stage = useStage([
  { name: "prod-1", labels: {}, route: "secret" },
  { name: "local", labels: {}, route: "local" },
]);
const world = worldOf(stage);
const upgrades = upgradesOf(stage, world);
const guard = useGuard(stage);
const client = () => stage.sandbox.cluster("prod-1").client;
const pages = () => stage.admin.dashboard.guard;
const query = (values = {}) => new URLSearchParams(values);
const hasCrd = async (name) => Boolean(await client().find(CRDS, { name }));
const crdTitle = (name) => `CustomResourceDefinition ${name}`;

async function helmInstall(name, { templates = {}, claims = [], namespace = name } = {}) {
  for (const [path, text] of Object.entries(chart(name, name, { templates }))) {
    const file = join(stage.sandbox.dir, "charts", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  const folder = join(stage.sandbox.dir, "charts", name);
  await guard.helm(
    `install ${name} ${folder} -n ${namespace} --create-namespace --take-ownership --set-json claims=${JSON.stringify(claims)}`,
  );
  for (const claim of claims) await guard.bound(namespace, claim);
}

/** Kubernetes' times have whole seconds. */
async function pastApprovals() {
  const madeAt = (await client().list(APPROVALS)).map(({ metadata }) => Date.parse(metadata.creationTimestamp));
  await expect.poll(() => Date.now()).toBeGreaterThan(Math.max(...madeAt) + 1000);
}

async function orphan(address) {
  const record = decodeRecord(await client().get(SECRETS, address));
  record.chart.metadata.annotations["fleet.cattle.io/bundle-id"] = "vanished";
  await client().patch(SECRETS, address, { data: { release: encodeRecord(record) } });
}

const command = (...args) => commandOn(stage.sandbox, ...args);
const onProd = (...args) => command("guard", ...args, "--context", "prod-1");

describe("a CRD", () => {
  test("with objects is refused with a link, is pending there, and goes once approved", async () => {
    const name = "certificates.cert-manager.io";
    const objects = await guard.defineCrd("Certificate", "cert-manager.io", "a", "b", "c", "d");
    const refusal = await guard.kubectl(`delete crd ${name}`).catch((error) => error.message);
    expect(refusal).toContain("4 Certificates still exist (default/a, default/b, default/c, …)");
    expect(await objects()).toHaveLength(4);

    const [item] = await stage.admin.seeing(crdTitle(name), { state: "held", risk: "data-loss", cluster: PROD });
    expect(refusal).toContain(`${DASHBOARD}/deletions/${item.deletion.id} `);
    expect(outcomesIn(item)).toContain("destroyed Certificate d");
    const { status, text } = await command("check", "--json");
    expect([status, JSON.parse(text).plans]).toMatchObject([1, [{ cluster: PROD, held: true, guarded: true }]]);
    await expect(stage.admin.decide("approve", [item], { confirm: [] })).rejects.toThrow(`type the name ${name}`);

    await guard.decide("block", crdTitle(name));
    await expect(guard.kubectl(`delete crd ${name}`)).rejects.toThrow("still exist");
    await expect(stage.admin.decide("approve", [item])).rejects.toThrow("has changed since it was shown");
    await guard.decide("approve", crdTitle(name), { state: "blocked" });
    await expect.poll(() => hasCrd(name)).toBe(false);
    await expect.poll(() => stage.admin.history(name)).toEqual(["held", "blocked", "approved", "deleted"]);
  });

  test("with none goes, a deletecollection is refused, and a dry run leaves no record", async () => {
    await guard.defineCrd("Unused", "plain.example.com");
    await guard.kubectl("delete crd unuseds.plain.example.com");

    await guard.defineCrd("Widget", "plain.example.com", "one");
    await expect(guard.kubectl("delete crd widgets.plain.example.com --dry-run=server")).rejects.toThrow(
      "would refuse to delete CustomResourceDefinition widgets.plain.example.com. 1 Widget still exists (default/one).",
    );
    expect(await guard.attemptsOn("widgets.plain.example.com")).toEqual([]);
    const all =
      "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?fieldSelector=metadata.name=widgets.plain.example.com";
    await expect(guard.kubectl(`delete --raw ${all}`)).rejects.toThrow("1 Widget still exists");
    expect(await guard.attemptsOn("widgets.plain.example.com")).toHaveLength(1);
  });

  test("that gains an object between the approval and the deletion is refused again", async () => {
    const name = "widgets.plain.example.com";
    const [item] = await stage.admin.seeing(crdTitle(name), { state: "held" });
    const route = stage.admin.dashboard.setup.live.source.clientOf(PROD);
    const late = vi.spyOn(route, "delete").mockImplementationOnce(async (...args) => {
      await guard.addObjects("Widget", "plain.example.com", "unseen");
      return route.delete(...args);
    });
    onTestFinished(() => late.mockRestore());
    await stage.admin.decide("approve", [item]);
    await stage.admin.seeing(crdTitle(name), { state: "held", message: expect.stringContaining("approval lapsed") });
    expect(await hasCrd(name)).toBe(true);
  });

  test("can be approved at the command line, with no dashboard", async () => {
    const [{ metadata }] = await guard.attemptsOn("widgets.plain.example.com");
    await expect(onProd("approve", metadata.name)).rejects.toThrow("Nothing was approved");
    const { text } = await onProd("approve", metadata.name, "--yes", "--countdown=1");
    expect(text).toContain("destroyed Widget default/unseen");
    await expect.poll(() => hasCrd("widgets.plain.example.com")).toBe(false);
  });

  test("whose conversion webhook is gone is counted and planned in its stored version", async () => {
    const name = "olds.converted.example.com";
    await guard.defineCrd("Old", "converted.example.com", "one");
    const [v1] = crdOf("Old", "converted.example.com").spec.versions;
    const webhook = {
      conversionReviewVersions: ["v1"],
      clientConfig: { service: { namespace: "default", name: "gone" } },
    };
    const spec = {
      versions: [v1, { ...v1, name: "v2", storage: false }],
      conversion: { strategy: "Webhook", webhook },
    };
    await client().patch(CRDS, { name }, { spec });
    await eventually(() => expect(guard.kubectl("get olds.v2.converted.example.com")).rejects.toThrow("conversion"));
    await expect(guard.kubectl(`delete crd ${name}`)).rejects.toThrow("1 Old still exists");
    await guard.decide("approve", crdTitle(name), { risk: "data-loss" });
    await expect.poll(() => hasCrd(name)).toBe(false);
  });

  test("whose objects cannot be counted is refused with the reason, until an admin accepts that", async () => {
    const name = "hiddens.plain.example.com";
    await guard.defineCrd("Hidden", "plain.example.com", "one");
    const [version] = crdOf("Hidden", "plain.example.com").spec.versions;
    await client().patch(CRDS, { name }, { spec: { versions: [{ ...version, served: false }] } });
    await expect(guard.kubectl(`delete crd ${name}`)).rejects.toThrow(
      "cannot tell whether it is in use: none of its versions is served",
    );
    const unknowns = expect.arrayContaining([expect.stringContaining("none of its versions is served")]);
    await guard.decide("approve", crdTitle(name), { plans: [{ unknowns }] });
    await expect.poll(async () => (await guard.attemptsOn(name))[0].status.phase).toBe("Deleted");
  });
});

describe("policy", () => {
  test("a refusal wins over a rule, and both over an allowance", async () => {
    onTestFinished(() => client().delete(POLICIES, { name: "test" }));
    await Promise.all([
      guard.defineCrd("Cache", "policy.example.com", "one"),
      guard.defineCrd("Issuer", "policy.example.com"),
      guard.defineCrd("Pinned", "policy.example.com"),
      guard.kubectl("create namespace ruled").then(() => guard.kubectl("create configmap cache-keys -n ruled")),
    ]);
    const whileAny = ["absent.example.org", "caches.policy.example.com"];
    const spec = {
      allowCrds: ["/.*\\.policy\\.example\\.com/"],
      refuseCrds: ["pinneds.policy.example.com"],
      rules: [
        { refuse: "customresourcedefinitions.apiextensions.k8s.io", named: "issuers.policy.example.com", whileAny },
        { refuse: "configmaps", named: "/ruled/cache-.*/", whileAny },
      ],
    };
    const text = stringify({ apiVersion: POLICIES.apiVersion, kind: POLICIES.kind, metadata: { name: "test" }, spec });
    await expect.poll(async () => (await pages().policies(query({ cluster: PROD }))).guard.state).toBe("up");
    const preview = await pages().preview({ cluster: PROD, text });
    expect(preview.crds.map(({ id, state }) => `${id.split(".")[0]} ${state}`)).toEqual([
      "issuers protected",
      "pinneds protected",
      "caches allowed",
    ]);
    expect(preview.rules[1]).toMatchObject({ matches: 1, examples: ["ruled/cache-keys"], isRefusing: true });
    expect(preview.warnings).toContain("This cluster has no resource absent.example.org.");
    await pages().save({ cluster: PROD, text });
    await expect(pages().save({ cluster: PROD, text, revision: "1" })).rejects.toThrow(
      "has changed since it was opened",
    );

    const tryDeleting = (what) => guard.kubectl(`delete ${what} --dry-run=server`);
    await expect(tryDeleting("crd pinneds.policy.example.com")).rejects.toThrow("GuardPolicy test always refuses it");
    await expect(tryDeleting("crd issuers.policy.example.com")).rejects.toThrow("while 1 Cache still exists");
    await eventually(() =>
      expect(tryDeleting("configmap cache-keys -n ruled")).rejects.toThrow("while 1 Cache still exists"),
    );
    await guard.kubectl("create configmap other -n ruled");
    await tryDeleting("configmap other -n ruled");
    await expect(tryDeleting("namespace ruled")).rejects.toThrow(
      "It holds 1 ConfigMap (ruled/cache-keys). GuardPolicy test refuses it while",
    );
    await guard.kubectl("delete validatingwebhookconfiguration holdfast-guard-rules");
    await eventually(() => guard.kubectl("get validatingwebhookconfiguration holdfast-guard-rules"));
    await guard.kubectl("delete crd caches.policy.example.com");
    await eventually(() => tryDeleting("crd/issuers.policy.example.com configmap/cache-keys -n ruled"));
  });

  test("one that cannot be understood refuses every CRD, and names its fault", async () => {
    onTestFinished(() => client().delete(POLICIES, { name: "test" }));
    await guard.setPolicy({ refuseCRDs: ["pinneds.policy.example.com"] });
    await expect(guard.kubectl("delete crd pinneds.policy.example.com --dry-run=server")).rejects.toThrow(
      /GuardPolicy test is wrong at spec: .*refuseCRDs/,
    );
  });
});

describe("volumes", () => {
  test("a mounted claim, its volume and its namespace are refused, and an approval takes the namespace whole", async () => {
    await guard.kubectl("create namespace stored");
    const { spec } = await guard.addClaim("stored", "data", { mounted: true });
    const tryDeleting = (what) => guard.kubectl(`delete ${what} --dry-run=server`);
    await expect(tryDeleting("pvc data -n stored")).rejects.toThrow("It is mounted by 1 pod (data)");
    await expect(tryDeleting(`pv ${spec.volumeName}`)).rejects.toThrow("Its claim stored/data is mounted");
    await guard.setPolicy({ volumes: "uninstalls" });
    await tryDeleting("namespace/stored pvc/data -n stored");
    await client().delete(POLICIES, { name: "test" });

    await expect(guard.kubectl("delete namespace stored")).rejects.toThrow(
      "It holds 1 bound volume claim (stored/data)",
    );
    await guard.decide("approve", "Namespace stored");
    await expect.poll(() => client().find(NAMESPACES, { name: "stored" })).toBeUndefined();
  });

  test("everyday work is untouched: pods, scale-downs, ephemeral and unused claims, empty namespaces", async () => {
    await guard.kubectl("create namespace daily");
    const { spec } = claimOf();
    const template = {
      metadata: { labels: { app: "db" } },
      spec: { containers: podOf("daily", "db").spec.containers },
    };
    const statefulSet = {
      apiVersion: "apps/v1",
      kind: "StatefulSet",
      metadata: { namespace: "daily", name: "db" },
      spec: {
        selector: { matchLabels: { app: "db" } },
        template,
        volumeClaimTemplates: [{ metadata: { name: "data" }, spec }],
        persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" },
      },
    };
    await guard.kubectl("create -f -", JSON.stringify(statefulSet));
    await client().create(PODS, podOf("daily", "job", { ephemeral: { volumeClaimTemplate: { spec } } }));
    await Promise.all([
      guard.addClaim("daily", "unused"),
      guard.bound("daily", "data-db-0"),
      guard.bound("daily", "job-data"),
    ]);

    await guard.kubectl("scale statefulset db -n daily --replicas=0");
    await guard.kubectl("delete pod/job pvc/unused -n daily");
    await expect.poll(() => client().list(CLAIMS, { namespace: "daily" })).toEqual([]);
    await guard.kubectl("delete namespace daily --wait=false");
    for (const name of ["daily", "job-data", "data-db-0", "unused"]) expect(await guard.attemptsOn(name)).toEqual([]);
  });
});

describe("a block outlasts the reason for its refusal", () => {
  const wouldRefuse = (what) =>
    eventually(() =>
      expect(guard.kubectl(`delete ${what} --dry-run=server`)).rejects.toThrow("admin has blocked that"),
    );

  test("for a volume, which would go with its claim or its namespace", async () => {
    await guard.kubectl("create namespace spared");
    const { spec } = await guard.addClaim("spared", "data", { mounted: true });
    await expect(guard.kubectl(`delete pv ${spec.volumeName}`)).rejects.toThrow("is mounted");
    await guard.decide("block", `PersistentVolume ${spec.volumeName}`);
    await guard.setPolicy({ volumes: "uninstalls" }, "spared");
    onTestFinished(() => client().delete(POLICIES, { name: "spared" }));
    for (const what of ["pvc data -n spared", "namespace spared"]) await wouldRefuse(what);
    await guard.decide("approve", `PersistentVolume ${spec.volumeName}`);
  });

  test("for a claim that only a rule guarded, and a CRD that is now allowed", async () => {
    const name = "spareds.spared.example.com";
    await guard.defineCrd("Spared", "spared.example.com", "one");
    await client().create(CLAIMS, {
      ...claimOf("default", "unbound"),
      spec: { ...claimOf("", "").spec, storageClassName: "" },
    });
    await guard.setPolicy({ rules: [{ refuse: "persistentvolumeclaims" }] }, "spared");
    onTestFinished(() => client().delete(POLICIES, { name: "spared" }));
    await eventually(() => expect(guard.kubectl("delete pvc unbound --dry-run=server")).rejects.toThrow("refuse"));
    for (const what of ["pvc unbound", `crd ${name}`]) await expect(guard.kubectl(`delete ${what}`)).rejects.toThrow();
    for (const title of ["PersistentVolumeClaim default/unbound", crdTitle(name)]) await guard.decide("block", title);
    await guard.setPolicy({ allowCrds: [name] }, "spared");
    for (const what of ["pvc unbound", `crd ${name}`]) await wouldRefuse(what);
    for (const title of ["PersistentVolumeClaim default/unbound", crdTitle(name)]) await guard.decide("approve", title);
  });
});

describe("helm uninstall", () => {
  test("of a release that holds no data goes through", async () => {
    await helmInstall("light", { templates: { "crd.yaml": stringify(crdOf("Idle", "light.example.com")) } });
    await guard.helm("uninstall light -n light");
    expect([await hasCrd("idles.light.example.com"), await guard.attemptsOn("light")]).toEqual([false, []]);
  });

  test("leaves a CRD in use and all else of the release, which a rollback restores", async () => {
    await helmInstall("certs", { templates: { "crd.yaml": stringify(crdOf("Order", "certs.example.com")) } });
    const orders = await guard.addObjects("Order", "certs.example.com", "a", "b");
    const app = () => client().find(DEPLOYMENTS, { namespace: "certs", name: "app" });
    const { metadata } = await app();
    await expect(guard.helm("uninstall certs -n certs")).rejects.toThrow();
    expect([(await orders()).length, (await app()).metadata.uid]).toEqual([2, metadata.uid]);
    const cause = "The guard refused to uninstall certs/certs. It would delete 2 Orders (default/a, default/b)";
    await stage.admin.seeing("certs", { state: "held", risk: "data-loss", deletion: { cause } });
    await guard.kubectl("delete pods,replicasets --all -n certs");

    const [{ gone, remaining, commands }] = (await pages().unfinished(query({ q: "certs" }))).rows;
    expect([gone, remaining.length]).toEqual([[], 3]);
    await guard.helm(commands.recover.replace(/^helm (.*) --kube-context=\S+/, "$1").replaceAll("'", ""));
    await stage.admin.seeingNo("certs");
    expect([(await world.release("prod-1", "certs")).status, stage.admin.history("certs/certs")]).toEqual([
      "deployed",
      ["held"],
    ]);
    const { rows } = await pages().crds(query({ cluster: PROD, q: "orders" }));
    expect(rows).toMatchObject([{ objects: 2, release: "certs/certs", state: "protected" }]);
  });

  test("leaves a bound claim, and is finished by an approval, which does not cover a claim made later", async () => {
    await helmInstall("store", { claims: ["data"] });
    await expect(guard.helm("uninstall store -n store")).rejects.toThrow();
    expect(await world.greeting("prod-1", "store")).toBe("default");
    await guard.decide("approve", "store");
    await world.uninstalled("prod-1", "store");

    await pastApprovals();
    await stage.admin.seeingNo("store");
    await helmInstall("store", { claims: ["data"] });
    await expect(guard.helm("uninstall store -n store")).rejects.toThrow();
    expect(await world.claim("prod-1", "store")).toBeDefined();
  });

  test("leaves what another release has since taken over", async () => {
    await helmInstall("older", { claims: ["data"] });
    await helmInstall("newer", { claims: ["data"], namespace: "older" });
    await expect(guard.helm("uninstall older -n older")).rejects.toThrow();
    expect([await world.greeting("prod-1", "older"), await world.claim("prod-1", "older")]).toEqual([
      "default",
      expect.any(String),
    ]);
  });

  test("starts no hook in kube-system either, and leaves the release's own policy", async () => {
    const spec = { rules: [{ refuse: "configmaps", named: "kube-system/settings" }] };
    const policy = stringify({
      apiVersion: POLICIES.apiVersion,
      kind: POLICIES.kind,
      metadata: { name: "shipped" },
      spec,
    });
    await helmInstall("system", {
      namespace: "kube-system",
      templates: { "hook.yaml": FAILING_DELETE_HOOK, "policy.yaml": policy },
    });
    await expect(guard.helm("uninstall system -n kube-system")).rejects.toThrow(
      "It would delete ConfigMap kube-system/settings",
    );
    await expect(guard.helm("uninstall system -n kube-system --no-hooks")).rejects.toThrow();
    const { policies } = await pages().policies(query({ cluster: PROD }));
    expect(policies).toMatchObject([
      { name: "shipped", readOnly: expect.stringContaining("Change it in git") },
      { name: "default" },
    ]);
    await client().patch(POLICIES, { name: "shipped" }, { spec: { rules: null } });
    await guard.helm("uninstall system -n kube-system --no-hooks");
  });

  test("does not start Longhorn's uninstaller, and one approval covers all that it then deletes", async () => {
    const demo = join(import.meta.dirname, "../../sandbox/demo/git/platform");
    for (const name of ["longhorn-crd", "longhorn"])
      await guard.helm(`install ${name} ${join(demo, name)} -n longhorn-system --create-namespace`);
    const claim = claimOf("default", "replicated");
    await client().create(CLAIMS, { ...claim, spec: { ...claim.spec, storageClassName: "longhorn" } });
    await client().create(PODS, podOf("default", "user", { persistentVolumeClaim: { claimName: "replicated" } }));
    await guard.bound("default", "replicated");

    await expect(guard.kubectl("delete namespace longhorn-system --dry-run=server")).rejects.toThrow(
      "It holds 1 Longhorn volume",
    );
    await expect(guard.helm("uninstall longhorn -n longhorn-system")).rejects.toThrow(
      "refuses to uninstall longhorn-system/longhorn. It would delete 1 PersistentVolumeClaim (default/replicated)",
    );
    expect(await guard.kubectl("get jobs -n longhorn-system -o name")).toBe("");
    await guard.decide("approve", "longhorn");
    await expect.poll(() => world.claim("prod-1", "default", "replicated")).toBeUndefined();
    await stage.admin.seeingNo("longhorn");
    expect(await guard.attemptsOn("replicated")).toEqual([]);
  });

  test("whose rollback fails is not called restored, until a second rollback works", async () => {
    await helmInstall("twice", { claims: ["data"] });
    await guard.kubectl('patch configmap settings -n twice -p {"immutable":true,"data":{"greeting":"edited"}}');
    await expect(guard.helm("uninstall twice -n twice")).rejects.toThrow();
    await guard.decide("block", "twice");
    expect(await guard.kubectl("get attempts.holdfast.internal")).toMatch(/twice .* Held +block /);
    const lastEvent = async () => (await guard.attemptsOn("twice"))[0].status.events.at(-1).text;
    await expect(guard.helm("rollback twice 1 -n twice")).rejects.toThrow();
    await expect.poll(lastEvent).toBe("The release was not restored: its revision 2 failed");
    expect((await pages().unfinished(query({ q: "twice" }))).rows).toHaveLength(1);

    await guard.kubectl("delete configmap settings -n twice");
    await guard.helm("rollback twice 1 -n twice");
    await expect.poll(lastEvent).toBe("The release was restored");
  });

  test("that failed by itself shows what is gone, can be offered for finishing, and says why that failed", async () => {
    await helmInstall("halfway", { templates: { "hook.yaml": FAILING_DELETE_HOOK } });
    await expect(guard.helm("uninstall halfway -n halfway")).rejects.toThrow("farewell");
    await guard.kubectl("delete configmap settings -n halfway");
    const { id } = await eventually(async () => {
      const { rows } = await pages().unfinished(query({ q: "halfway" }));
      expect(rows).toMatchObject([{ gone: [{ name: "settings" }], remaining: [{ name: "app" }], canFinish: true }]);
      return rows[0];
    });
    const { deletion } = await pages().askToFinish({ id });
    await guard.decide("approve", "halfway", { deletion: { id: deletion } });
    await stage.admin.seeing("halfway", {
      state: "held",
      message: expect.stringMatching(/could not be carried out.*farewell/s),
    });
  });
});

describe("with Fleet", () => {
  test("an agent's own uninstall, which no gate sees, is refused until it is approved", async () => {
    const { before } = await upgrades.installed("stale");
    await stage.sandbox.fleet.stopAgent("prod-1");
    // To the agent, a release of a bundle that does not exist looks as it does after a stale read.
    const { secretName: name } = await world.release("prod-1", "stale-a");
    await orphan({ namespace: "stale-a", name });
    await stage.sandbox.fleet.startAgent("prod-1");

    const requestedBy = expect.stringContaining("fleet-agent");
    await stage.admin.seeing("stale-a", { state: "held", guarded: true, requestedBy });
    // Helm writes the record at each try, so two more writes mean that one try has run to its end.
    const versions = new Set();
    const record = () => client().get(SECRETS, { namespace: "stale-a", name });
    // Helm 3, in Fleet before v0.15, does not list a release that is uninstalling, so its agent tries once and goes on.
    if (IS_OLD) await world.afterCollection("prod-1");
    else await expect.poll(async () => versions.add((await record()).metadata.resourceVersion).size).toBeGreaterThan(2);
    expect([await world.claim("prod-1", "stale-a"), await world.greeting("prod-1", "stale-a")]).toEqual([
      before.claim,
      "hello",
    ]);
    const [{ warnings }] = (await pages().unfinished(query({ q: "stale-a" }))).rows;
    expect(warnings).toEqual([expect.stringContaining("keeps retrying the uninstall")]);
    await guard.decide("approve", "stale-a");
    await expect.poll(() => world.claim("prod-1", "stale-a")).not.toBe(before.claim);
  });

  test("an approval at the gate does not cover a release that was deployed again since", async () => {
    const { repo, before } = await upgrades.installed("again");
    await stage.sandbox.fleet.stopAgent("prod-1");
    await repo.push({ rest: NO_CLAIMS });
    await guard.decide("approve", "again-a", { state: "held" });
    await expect.poll(() => world.deployment("prod-1", "again-a")).toBeUndefined();
    await pastApprovals();
    await guard.helm("rollback again-a 1 -n again-a");
    await expect(guard.helm("uninstall again-a -n again-a")).rejects.toThrow();
    expect(await world.claim("prod-1", "again-a")).toBe(before.claim);
    await guard.decide("approve", "again-a");
    await world.uninstalled("prod-1", "again-a");
    await stage.sandbox.fleet.startAgent("prod-1");
  });

  test("where only the dashboard has a route, it tells the guard of an approval, and a block takes that back", async () => {
    const { repo } = await upgrades.installed("beyond");
    const config = parse(readFileSync(stage.sandbox.kubeconfig, "utf8"));
    config.clusters.push({ name: "closed", cluster: { server: "https://127.0.0.1:1" } });
    config.contexts.push({ name: "closed", context: { cluster: "closed", user: config.users[0].name } });
    const kubeconfig = join(stage.sandbox.dir, "closed");
    writeFileSync(kubeconfig, JSON.stringify(config));
    const withoutRoute = { kubeconfig, context: "management", clusterContexts: [`${PROD}=closed`] };
    await stage.stopGate();
    await stage.startGate(withoutRoute);
    await repo.push({ rest: NO_CLAIMS });
    await stage.admin.seeing("beyond-a", { state: "held" });

    await stage.stopGate();
    const approvals = async () => (await client().list(APPROVALS)).length;
    const before = await approvals();
    await guard.decide("approve", "beyond-a", { state: "held" });
    expect(await approvals()).toBe(before + 1);
    await guard.decide("block", "beyond-a", { state: "approved" });
    await expect.poll(approvals).toBe(before);

    await guard.decide("approve", "beyond-a", { state: "blocked" });
    await stage.startGate(withoutRoute);
    await world.uninstalled("prod-1", "beyond-a");
    expect(await guard.attemptsOn("beyond-a")).toEqual([]);
    await stage.stopGate();
    await stage.startGate();
  });

  test("one approval at the gate is enough, for an upgrade and for a deletion, and so is a routine pass", async () => {
    const more = (object) => ({ "more.yaml": stringify(object) });
    const spare = more({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "spare" } });
    const { repo, push } = await upgrades.installed("once", {
      ...withValues({ claims: ["data", "old"] }),
      templates: spare,
    });
    await client().create(PODS, podOf("once-a", "user", { persistentVolumeClaim: { claimName: "old" } }));
    await guard.setPolicy({ rules: [{ refuse: "configmaps", named: "once-a/spare" }] });
    onTestFinished(() => client().delete(POLICIES, { name: "test" }));
    await eventually(() =>
      expect(guard.kubectl("delete configmap spare -n once-a --dry-run=server")).rejects.toThrow(),
    );

    await push(withValues({ claims: ["data", "old"] }));
    await expect.poll(() => client().find(CONFIG_MAPS, { namespace: "once-a", name: "spare" })).toBeUndefined();
    await push(withValues({ claims: ["data"] }));
    await upgrades.decide("approve", "once-a");
    await expect.poll(() => world.claim("prod-1", "once-a", "old")).toBeUndefined();
    await world.deployed("prod-1", "once-a");

    await repo.push({ rest: NO_CLAIMS });
    await guard.decide("approve", "once-a", { state: "held" });
    await world.uninstalled("prod-1", "once-a");
    for (const name of ["spare", "old", "data", "once-a"]) expect(await guard.attemptsOn(name)).toEqual([]);
  });
});

describe("the guard itself", () => {
  const coverage = async () =>
    Object.fromEntries(
      (await pages().coverage(query())).rows.map((row) => [row.id, `${row.protection} ${row.guard.state}`]),
    );

  test("is found by a probe, and while it is down only data is locked", async () => {
    await expect.poll(coverage).toEqual({ [PROD]: "both up", "fleet-local/local": "gate absent" });
    await guard.kubectl("create namespace holdfast");
    await guard.stop();
    const { dashboard } = await stage.openDashboard("later");
    await expect
      .poll(async () => (await dashboard.guard.coverage(query({ q: PROD }))).rows[0].guard.state)
      .toBe("down");

    for (const what of ["crd orders.certs.example.com", "pvc data -n store", "namespace store"])
      await expect(guard.kubectl(`delete ${what}`)).rejects.toThrow("failed calling webhook");
    await guard.kubectl("delete deployment app -n certs");
    await guard.kubectl("run recovery --image=registry.example.com/app:1");
    await guard.kubectl("delete namespace/holdfast --wait=false");
    await guard.kubectl("delete crd approvals.holdfast.internal --dry-run=server");
  });

  test("refuses when it may not count, and never blocks its own removal", async () => {
    const address = await guard.start();
    // An earlier test's rule would still send ConfigMaps to a hook that fails closed.
    await expect.poll(() => client().find(VALIDATING_WEBHOOKS, { name: RULES_NAME })).toBeUndefined();
    const reading = (...resources) => [{ verbs: ["get", "list"], apiGroups: ["*"], resources }];
    const refusal = (what, text) =>
      eventually(() => expect(guard.kubectl(`delete ${what} --dry-run=server`)).rejects.toThrow(text));
    await guard.permit(reading("approvals", "attempts", "guardpolicies", "secrets"));
    await refusal(
      "crd orders.certs.example.com",
      "cannot tell whether it is in use: Missing permission to list orders",
    );
    await guard.permit(reading("secrets"));
    await refusal("deployment app -n store", "cannot check it");
    await guard.kubectl("delete configmap settings -n certs --dry-run=server");

    await guard.permit();
    await refusal("crd orders.certs.example.com", "2 Orders still exist");
    await expect(onProd("remove")).rejects.toThrow("The guard was not removed");
    await guard.kubectl("delete crd attempts.holdfast.internal guardpolicies.holdfast.internal");
    await expect(guard.kubectl("delete crd orders.certs.example.com")).rejects.toThrow(
      /2 Orders still exist.*could not be recorded/,
    );
    await guard.kubectl(LIFT_COMMAND.replace("kubectl ", ""));
    await eventually(() => guard.kubectl("delete crd orders.certs.example.com"));
    await expect.poll(async () => (await coverage())[PROD]).toBe("gate absent");

    const install = (url) => onProd("install", "--url", url, "--cert-dir", join(stage.sandbox.dir, "guard"));
    const registered = () => guard.kubectl("get validatingwebhookconfigurations -o name");
    await expect(install("https://127.0.0.1:1")).rejects.toThrow("cannot use the guard");
    expect(await registered()).toBe("");
    expect((await install(address.url)).text).toContain(LIFT_COMMAND);
    await expect.poll(async () => (await coverage())[PROD]).toBe("both up");
    await onProd("remove");
    expect(await registered()).toBe("");
  });
});
