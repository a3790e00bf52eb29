import { describe, expect, test } from "vitest";
import { hook, object, ownedBy, storage, workload } from "@/lib/analysis/pending/world.fixture";
import { deletionsBy } from "./commands";
import { upgrade } from "./upgrade.fixture";

const job = (container, pod = {}) => workload("Job", "shop/tidy", { containers: [container], ...pod });
const shell = (script) => job({ command: ["/bin/sh", "-c", script] });
const labelled = (it, labels) => ({ ...it, metadata: { ...it.metadata, labels } });

describe("reading a command", () => {
  const read = (script) => deletionsBy(shell(script), []).deletions;

  test.each([
    ["kubectl delete sts a b --cascade=orphan", [{ type: "sts", name: "a", orphans: true }, { name: "b" }]],
    ["kubectl -n other \\\n delete 'pvc/a' --wait=false >/dev/null 2>&1 || true", [{ name: "a", namespace: "other" }]],
    [
      "if true; then kubectl delete ds,deploy -l=a=b -A; fi # kubectl delete ns x",
      [{ inAllNamespaces: true }, { type: "deploy" }],
    ],
    ["kubectl delete --cascade job a --timeout 5s", [{ type: "job", name: "a", orphans: false }]],
    ["kubectl delete pvc --all", [{ type: "pvc", selector: {} }]],
    ["# kubectl delete ns x\nkubectl get pods", []],
  ])("%s", (script, deletions) => {
    expect(read(script)).toMatchObject(deletions);
  });

  test.each([
    "kubectl delete pvc $NAME",
    'kubectl delete pvc "data-$N"',
    "kubectl delete pvc $(cat /names)",
    "kubectl delete pvc `cat /names`",
    "kubectl delete pvc data-{0,1}",
    "kubectl delete pvc data-*",
    "kubectl get pvc -o name | xargs kubectl delete pvc a",
    "kubectl delete -f /manifests",
    "kubectl delete pvc -l 'a in (b)'",
    "kubectl --context other delete pvc a",
    "kubectl delete pvc",
    "kubectl config set-context --current --namespace=other\nkubectl delete pvc a",
    "export KUBECONFIG=/other\nkubectl delete pvc a",
    "K=kubectl\n$K delete pvc a",
    "kubectl delete pvc ${",
    "helm uninstall other",
  ])("%s is not literal", (script) => {
    expect(read(script)).toEqual([undefined]);
  });
});

describe("a hook that deletes", () => {
  const own = { release: "app" };
  const web = labelled(workload("Deployment", "shop/web"), own);
  const running = (script, { event = "pre-upgrade", from = [web], to = from, ...more } = {}) =>
    upgrade({ from, to, rendered: { hooks: [hook(shell(script), [event])] }, ...more });

  test.each([false, true])("is routine if Helm makes the workloads again (unread: %s)", (unread) => {
    const text = "#!/bin/sh\nset -eu\nkubectl delete ds -l release=app,old\nkubectl delete deploy -l release=app";
    const script = object("ConfigMap", "shop/scripts", { data: { "tidy.sh": text } });
    const runner = job({ command: ["sh", "/scripts/tidy.sh"] }, { volumes: [{ configMap: { name: "scripts" } }] });
    const hooks = [script, runner].map((it) => hook(it, ["pre-upgrade"]));
    const plan = upgrade({ from: [web], to: [web], rendered: { hooks }, unread });
    const told = expect.stringContaining("deletes Deployment shop/web, and all of that is made again");
    expect(plan).toMatchObject({ risk: "routine", hooks: [{}, { known: true, effect: told }] });
    expect(plan.checked).toContainEqual(told);
  });

  test("is an outage if it runs afterwards, or finds a workload of another release", () => {
    expect(running("kubectl delete deploy web", { event: "post-upgrade" })).toMatchObject({ risk: "outage" });
    const live = [
      web,
      labelled(workload("Deployment", "shop/other"), own),
      labelled(workload("Deployment", "far/off"), own),
    ];
    expect(running("kubectl delete deploy -l release=app", { live }).outcomes).toEqual({
      "Deployment other": "deleted",
    });
  });

  test("destroys a claim, though the new version has it", () => {
    const [claim, volume] = storage("shop/data");
    expect(running("kubectl delete pvc data", { from: [claim], live: [claim, volume] }).outcomes).toEqual({
      "PersistentVolumeClaim data": "destroyed",
      "PersistentVolume pv-data": "destroyed",
    });
  });

  test("takes the claims of a StatefulSet that deletes them, unless it orphans", () => {
    const db = workload(
      "StatefulSet",
      "shop/db",
      {},
      {
        volumeClaimTemplates: [{ metadata: { name: "data" } }],
        persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" },
      },
    );
    const given = { from: [db], live: [db, ...storage("shop/data-db-0")] };
    expect(running("kubectl delete sts db", given).risk).toBe("data-loss");
    expect(running("kubectl delete sts db --cascade=orphan", given).risk).toBe("routine");
  });

  test("may restart pods that have an owner, or find nothing", () => {
    const pod = object("Pod", "shop/web-1", { metadata: ownedBy(web) });
    expect(running("kubectl delete po --all", { live: [web, pod] }).risk).toBe("routine");
    const other = workload("Deployment", "shop/other");
    const strangers = [web, other, object("Pod", "shop/other-1", { metadata: ownedBy(other) })];
    expect(running("kubectl delete po --all", { live: strangers }).outcomes).toEqual({ "Deployment other": "unknown" });
    expect(running("migrate; kubectl delete job old")).toMatchObject({
      risk: "routine",
      hooks: [{ known: false, effect: expect.stringContaining("what else it does") }],
    });
  });

  const login = object("Secret", "shop/login");
  test.each([
    ["kubectl delete widgets old", {}],
    ["kubectl delete secret login", { from: [login] }],
    ["kubectl delete deploy web --cascade=orphan", { event: "post-upgrade" }],
    ["kubectl delete deploy other", { unread: true }],
    ["kubectl delete deploy -l tier=web", { unread: true }],
    ["kubectl delete pvc -l release=app", { unread: true }],
  ])("%s is unknown with %j", (script, given) => {
    expect(running(script, given).risk).toBe("unknown");
  });

  test("is unknown if its command came from chance or an unanswered lookup", () => {
    const tidy = shell("kubectl delete deploy x7q");
    const unknownFields = [{ object: tidy, paths: ["/spec/template/spec/containers/0/command/2"], reason: "" }];
    const rendered = { hooks: [hook(tidy, ["pre-upgrade"])], unknownFields };
    expect(upgrade({ from: [web], to: [web], rendered }).risk).toBe("unknown");
  });
});

test.each([
  [{ command: ["longhorn-manager", "pre-upgrade"] }, "supports this step"],
  [{ command: ["longhorn-manager", "post-upgrade"] }, "waits"],
  [{ image: "mirror.example/mirrored-kube-webhook-certgen:v1", args: ["create", "--secret-name=a"] }, "unless"],
  [{ image: "example/kube-webhook-certgen@sha256:0", args: ["patch", "--secret-name=a"] }, "authority"],
  [{ command: ["/opt/bitnami/scripts/etcd/preupgrade.sh"] }, "each member"],
  [{ image: "example/cert-manager-startupapicheck:v1", args: ["check", "api", "--wait=1m", "-v"] }, "changes nothing"],
  [{ image: "example/other", args: ["create", "--secret-name=a"] }, undefined],
])("the hook %j is told by what it runs", (container, effect) => {
  const { hooks } = upgrade({ from: [], to: [], rendered: { hooks: [hook(job(container), ["post-upgrade"])] } });
  expect(hooks).toMatchObject([{ known: Boolean(effect), effect: expect.stringContaining(effect ?? "does not know") }]);
});
