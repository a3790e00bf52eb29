import { describe, expect, test } from "vitest";
import { crd, object, ownedBy, workload } from "@/lib/analysis/pending/world.fixture";
import { upgrade } from "./upgrade.fixture";

const of = (apiVersion, kind, id, rest) => ({ ...object(kind, id, rest), apiVersion });
const http = (containerPort = 8080, name = "http") => ({ ports: [{ name, containerPort }] });
const web = (container = http(), pod = {}, name = "web") =>
  workload("Deployment", `shop/${name}`, { containers: [{ name: "main", image: "web:1", ...container }], ...pod });
const labelled = (it, labels) => ({
  ...it,
  spec: { ...it.spec, template: { ...it.spec.template, metadata: { labels } } },
});
const service = (port = {}, spec = {}, name = "web") =>
  object("Service", `shop/${name}`, {
    spec: { selector: { app: "web" }, ports: [{ name: "http", port: 80, targetPort: "http", ...port }], ...spec },
  });
const ingress = (port, { name = "web", host = "shop.example.com", backend = "web", ...spec } = {}) =>
  object("Ingress", `shop/${name}`, {
    spec: { rules: [{ host, http: { paths: [{ backend: { service: { name: backend, port } } }] } }], ...spec },
  });
const secret = (keys, name = "login") =>
  object("Secret", `shop/${name}`, { type: "Opaque", stringData: Object.fromEntries(keys.map((key) => [key, "x"])) });
const needing = (key, more = {}, name = "web") =>
  web({ env: [{ name: "A", valueFrom: { secretKeyRef: { name: "login", key, ...more } } }] }, {}, name);

/** `outside` is on the cluster, and no part of the release. */
const plan = (from, to, outside = []) => upgrade({ from, to, live: [...from, ...outside] });
const hurt = ({ findings }) =>
  findings.flatMap((it) => (it.hurts ?? [it.object]).map(({ kind, name }) => `${kind} ${name}`));

describe("a Service", () => {
  test("whose selector matches no pod is an outage, and the plan names the field, the hurt and the fix", () => {
    const found = plan(
      [web(), service()],
      [web(), service({}, { selector: { app: "other" } })],
      [ingress({ number: 80 })],
    );
    expect(found).toMatchObject({ risk: "outage", findings: [{ field: "spec.selector", fix: expect.any(String) }] });
    expect(hurt(found)).toEqual(["Service web", "Ingress web"]);
  });

  test("of someone else's loses the pods whose labels change", () => {
    const moved = labelled(web(), { app: "site" });
    expect(plan([web()], [moved], [service()]).outcomes).toEqual({ "Service web": "broken" });
    expect(plan([web()], [moved]).risk).toBe("routine");
  });

  test("that selected nothing before is no harm of this change", () => {
    const idle = (app) => service({}, { selector: { app } });
    expect(plan([web(), idle("a")], [web(), idle("b")]).risk).toBe("routine");
  });

  test("goes on selecting by a label that pods get while they run", () => {
    const primary = service({}, { selector: { app: "web", role: "primary" } });
    const pod = object("Pod", "shop/web-0", {
      metadata: { ...ownedBy(web()), labels: { app: "web", role: "primary" } },
      spec: web().spec.template.spec,
    });
    expect(plan([web(), primary], [web({ ...http(), image: "web:2" }), primary], [pod]).risk).toBe("routine");
    expect(plan([web(), primary], [labelled(web(), { app: "site" }), primary], [pod]).risk).toBe("outage");
  });

  test.each([
    ["a name that no container has", web(http(8080, "web")), [{}, {}], "outage"],
    ["a number that the container has left", web(http(9090)), [{ targetPort: 8080 }, { targetPort: 8080 }], "outage"],
    [
      "a number that moves with the container",
      web(http(9090)),
      [{ targetPort: 8080 }, { targetPort: 9090 }],
      "routine",
    ],
    ["a name whose number moves", web(http(9090)), [{}, {}], "routine"],
    ["a number that is merely no longer declared", web({}), [{ targetPort: 8080 }, { targetPort: 8080 }], "unknown"],
  ])("that sends to %s", (_, pods, [before, after], risk) =>
    expect(plan([web(), service(before)], [pods, service(after)]).risk).toBe(risk),
  );

  const caller = web({ env: [{ name: "URL", value: "http://web.shop.svc:80/api" }] }, {}, "caller");
  test.each([
    ["an Ingress that names the number", [ingress({ number: 80 })], "outage"],
    ["an Ingress that names the name", [ingress({ name: "http" })], "routine"],
    ["a workload that has its address", [ingress({ name: "http" }), caller], "outage"],
    ["no client that can be seen", [], "unknown"],
  ])("whose port moves, with %s", (_, outside, risk) =>
    expect(plan([web(), service()], [web(), service({ port: 8000 })], outside).risk).toBe(risk),
  );

  test("that stops being a LoadBalancer loses its address", () => {
    const typed = (type) => [web(), service({}, { type })];
    expect(plan(typed("LoadBalancer"), typed("ClusterIP")).risk).toBe("outage");
    expect(plan(typed("ClusterIP"), typed("LoadBalancer")).risk).toBe("routine");
  });
});

describe("what names a port", () => {
  const to = { name: "web", port: 80 };
  test.each([
    of("gateway.networking.k8s.io/v1", "HTTPRoute", "shop/a", { spec: { rules: [{ backendRefs: [to] }] } }),
    of("traefik.io/v1alpha1", "IngressRoute", "shop/a", { spec: { routes: [{ services: [to] }] } }),
    of("projectcontour.io/v1", "HTTPProxy", "shop/a", { spec: { routes: [{ services: [to] }] } }),
    of("networking.istio.io/v1", "VirtualService", "other/a", {
      spec: { http: [{ route: [{ destination: { host: "web.shop.svc.cluster.local", port: { number: 80 } } }] }] },
    }),
    object("ValidatingWebhookConfiguration", "a", {
      webhooks: [{ clientConfig: { service: { ...to, namespace: "shop" } } }],
    }),
    object("APIService", "a", { spec: { service: { ...to, namespace: "shop" } } }),
  ])("$kind breaks when the Service loses it", (user) => {
    const found = plan([web(), service()], [web(), service({ port: 8000 })], [user]);
    expect(found.outcomes).toEqual({ [`${user.kind} a`]: "broken" });
    expect(found.findings).toMatchObject([{ object: { kind: "Service" }, field: "spec.ports" }]);
  });

  const probed = (container, port) => web({ ...container, readinessProbe: { httpGet: { port } } });
  test.each([
    ["a name that goes", probed(http(), "http"), probed(http(8080, "web"), "http"), "outage"],
    ["a number that is left behind", probed(http(), 8080), probed(http(9090), 8080), "outage"],
    ["a number that follows", probed(http(), 8080), probed(http(9090), 9090), "routine"],
    ["a number that was never declared", probed(http(), 8081), probed(http(9090), 8081), "routine"],
  ])("a probe with %s", (_, before, after, risk) => expect(plan([before], [after]).risk).toBe(risk));

  test("an Ingress that is pointed at a Service with no pods, or gives up a host", () => {
    const rest = [web(), service(), service({}, { selector: { app: "none" } }, "empty")];
    const risk = (spec) => plan([...rest, ingress({ number: 80 })], [...rest, ingress({ number: 80 }, spec)]).risk;
    expect([risk({ backend: "empty" }), risk({ host: "new.example.com" }), risk({ name: "renamed" })]).toEqual([
      "outage",
      "outage",
      "routine",
    ]);
  });
});

describe("a Secret", () => {
  test("lacks a key that a pod now needs, unless that is optional", () => {
    const from = [needing("a"), secret(["a"])];
    expect(plan(from, [needing("b"), secret(["a"])]).findings).toMatchObject([
      { text: expect.stringContaining("has no key b"), field: expect.stringContaining("env[0].valueFrom") },
    ]);
    expect(plan(from, [needing("b", { optional: true }), secret(["a"])]).risk).toBe("routine");
    expect(plan(from, [needing("b"), secret(["b"])]).risk).toBe("routine");
  });

  test("drops a key that someone else's pod needs", () => {
    const found = plan([secret(["a", "b"])], [secret(["a"])], [needing("b", {}, "other")]);
    expect(found).toMatchObject({ risk: "outage", findings: [{ object: { kind: "Secret" }, field: "data.b" }] });
  });

  test("keeps a key that a controller added", () => {
    const live = [needing("a"), secret(["a", "b"])];
    expect(upgrade({ from: [needing("a"), secret(["a"])], to: [needing("b"), secret(["a"])], live }).risk).toBe(
      "routine",
    );
  });

  const certificate = object("Certificate", "shop/tls", { spec: { secretName: "login" } });
  test.each([
    ["that is not there", [], [], "outage"],
    ["that is there", [], [secret(["a"])], "routine"],
    ["that is there without the key", [], [secret(["b"])], "outage"],
    ["whose keys were not read", [], [object("Secret", "shop/login")], "unknown"],
    ["that cert-manager will make", [certificate], [], "routine"],
    ["that an operator may make", [of("example.com/v1", "Database", "shop/log")], [], "unknown"],
  ])("outside the release, %s", (_, added, outside, risk) =>
    expect(plan([web()], [needing("a"), ...added], outside).risk).toBe(risk),
  );

  test("that was missing already is no harm of this change", () => {
    expect(plan([needing("a")], [needing("a"), secret([], "other")]).risk).toBe("routine");
  });
});

describe("a class or an account", () => {
  const claim = object("PersistentVolumeClaim", "shop/new", { spec: { storageClassName: "fast" } });
  test.each([
    [web(http(), { priorityClassName: "high" }), of("scheduling.k8s.io/v1", "PriorityClass", "high")],
    [web(http(), { runtimeClassName: "gvisor" }), of("node.k8s.io/v1", "RuntimeClass", "gvisor")],
    [web(http(), { serviceAccountName: "robot" }), object("ServiceAccount", "shop/robot")],
    [claim, object("StorageClass", "fast")],
    [claim, object("PersistentVolume", "by-hand", { spec: { storageClassName: "fast" } })],
    [
      object("Ingress", "shop/new", { spec: { ingressClassName: "nginx" } }),
      of("networking.k8s.io/v1", "IngressClass", "nginx"),
    ],
  ])("has to exist: case %#", (user, needed) => {
    const to = user.kind === "Deployment" ? [user] : [web(), user];
    expect([plan([web()], to).risk, plan([web()], to, [needed]).risk]).toEqual(["outage", "routine"]);
  });
});

describe("rights", () => {
  const account = (name = "robot") => object("ServiceAccount", `shop/${name}`);
  const runningAs = (name = "robot", pod = {}) => web(http(), { serviceAccountName: name, ...pod });
  const role = (verbs = ["get", "list"], name = "reader") =>
    object("ClusterRole", name, { rules: [{ apiGroups: [""], resources: ["secrets"], verbs }] });
  const binding = (to = "robot", name = "reader") =>
    object("ClusterRoleBinding", name, {
      roleRef: { kind: "ClusterRole", name },
      subjects: [{ kind: "ServiceAccount", name: to, namespace: "shop" }],
    });
  const from = [runningAs(), account(), role(), binding()];

  test.each([
    ["the binding and role go", [runningAs(), account()], "outage"],
    [
      "the account changes, and the binding does not follow",
      [runningAs("new"), account("new"), role(), binding()],
      "outage",
    ],
    [
      "the pods get no token",
      [runningAs("robot", { automountServiceAccountToken: false }), ...from.slice(1)],
      "outage",
    ],
    ["a verb goes", [runningAs(), account(), role(["get"]), binding()], "unknown"],
    [
      "all are renamed together",
      [runningAs("new"), account("new"), role(undefined, "b"), binding("new", "b")],
      "routine",
    ],
    ["the role grows", [runningAs(), account(), role(["*"]), binding()], "routine"],
  ])("%s", (_, to, risk) => {
    expect(plan(from, to)).toMatchObject({ risk, warnings: risk === "routine" ? [] : ["rights-lost"] });
  });

  test("count for someone else's controller, and not for one that goes or never had a token", () => {
    expect(hurt(plan([role(), binding()], [], [runningAs(), account()]))).toEqual(["Deployment web"]);
    expect(plan([role(), binding()], [], [account()]).risk).toBe("routine");
    const without = [runningAs("robot", { automountServiceAccountToken: false }), account()];
    expect(plan([...without, role(), binding()], without).risk).toBe("routine");
  });
});

describe("a NetworkPolicy", () => {
  const policy = (spec) =>
    of("networking.k8s.io/v1", "NetworkPolicy", "shop/web", {
      spec: { podSelector: { matchLabels: { app: "web" } }, ...spec },
    });
  test.each([
    ["admits the Service's port", { ingress: [{ ports: [{ port: 8080 }] }] }, "routine"],
    ["admits another port", { ingress: [{ ports: [{ port: 80 }] }] }, "outage"],
    ["admits only some clients", { ingress: [{ from: [{ podSelector: {} }] }] }, "unknown"],
    ["lets all out", { ingress: [{}], egress: [{}] }, "routine"],
    ["lets only DNS out", { ingress: [{}], egress: [{ ports: [{ port: 53 }] }] }, "unknown"],
  ])("that is new and %s", (_, spec, risk) =>
    expect(plan([web(), service()], [web(), service(), policy(spec)]).risk).toBe(risk),
  );

  test("that stays behind a port that moves", () => {
    const fixed = policy({ ingress: [{ ports: [{ port: 8080 }] }] });
    expect(plan([web(), service(), fixed], [web(http(9090)), service(), fixed]).warnings).toEqual(["traffic-blocked"]);
  });
});

describe("no needless holds", () => {
  const renamed = labelled(web(http(), {}, "site"), { app: "site" });

  test("a renamed workload is routine when its Service follows", () => {
    const pod = object("Pod", "shop/web-a", { metadata: { ...ownedBy(web()), labels: { app: "web" } } });
    const following = service({}, { selector: { app: "site" } });
    expect(plan([web(), service()], [renamed, following], [pod])).toMatchObject({
      risk: "routine",
      checked: expect.arrayContaining([expect.stringContaining("Deployment shop/site takes its place")]),
    });
    expect(plan([web(), service()], [renamed, service()]).risk).toBe("outage");
  });

  test("another program in its place is no rename", () => {
    expect(plan([web()], [web({ image: "other:1" }, {}, "site")]).risk).toBe("outage");
    expect(plan([web({ command: ["serve"] })], [web({ command: ["work"] }, {}, "site")]).risk).toBe("outage");
  });

  test("a renamed CronJob is routine", () => {
    expect(plan([workload("CronJob", "shop/a")], [workload("CronJob", "shop/b")]).risk).toBe("routine");
  });

  test("a dropped Service is routine when it selects no pod", () => {
    expect(plan([service()], []).risk).toBe("routine");
    expect(plan([service()], [], [web()]).risk).toBe("outage");
    expect(plan([service({}, { selector: undefined })], []).risk).toBe("outage");
  });
});

test("a claim grows only where its class allows it", () => {
  const sized = (storage) =>
    object("PersistentVolumeClaim", "shop/data", {
      spec: { storageClassName: "disk", resources: { requests: { storage } } },
    });
  const grown = (allowVolumeExpansion) =>
    plan([sized("1Gi")], [sized("2Gi")], [object("StorageClass", "disk", { allowVolumeExpansion })]).warnings;
  expect([grown(false), grown(true)]).toEqual([["immutable-field"], []]);
});

test("an autoscaler that is left on a renamed workload's old name, and a new webhook with no pods", () => {
  const scaler = of("autoscaling/v2", "HorizontalPodAutoscaler", "shop/web", {
    spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" } },
  });
  expect(hurt(plan([web()], [web(http(), {}, "site")], [scaler]))).toEqual(["HorizontalPodAutoscaler web"]);
  const webhook = object("ValidatingWebhookConfiguration", "a", {
    webhooks: [{ clientConfig: { service: { namespace: "shop", name: "web", port: 80 } } }],
  });
  expect([plan([], [service(), webhook]).risk, plan([], [web(), service(), webhook]).risk]).toEqual([
    "outage",
    "routine",
  ]);
});

test.each([
  ["a Service becomes headless", service(), service({}, { clusterIP: "None" }), "unknown"],
  [
    "an Ingress moves to another class",
    ...["a", "b"].map((name) =>
      object("Ingress", "shop/a", { metadata: { annotations: { "kubernetes.io/ingress.class": name } } }),
    ),
    "unknown",
  ],
  ["a workload is scaled to zero", web(), workload("Deployment", "shop/web", {}, { replicas: 0 }), "outage"],
  ["no node has the new label", web(), web(http(), { nodeSelector: { disk: "ssd" } }), "unknown"],
  ["a mount has no volume", web(), web({ volumeMounts: [{ name: "a", mountPath: "/a" }] }), "unknown"],
  [
    "a kind that no check knows changes",
    ...[1, 2].map((pods) => object("ResourceQuota", "shop/a", { spec: { hard: { pods } } })),
    "unknown",
  ],
  ["a field has the wrong type", web(), web({ ports: "80" }), "unknown"],
])("%s", (_, before, after, risk) => expect(plan([before], [after]).risk).toBe(risk));

describe("what only the whole cluster shows makes the planner read it", () => {
  const controller = (pod) => web(http(), { serviceAccountName: "robot", ...pod });
  test.each([
    ["a port's name goes", [web(), service()], [web(), service({ name: "web" })]],
    ["a container's port moves", [web(), service()], [web(http(9090)), service()]],
    ["a token is switched off", [controller()], [controller({ automountServiceAccountToken: false })]],
  ])("%s", (_, from, to) =>
    expect(upgrade({ from, to, unread: {} })).toMatchObject({ needsCluster: true, risk: "unknown" }),
  );
});

test("a number that nothing is known to listen on is unknown, unless the program is told it", () => {
  const probed = (port, args) => web({ ...http(), args, readinessProbe: { httpGet: { port } } });
  expect(plan([probed(8080)], [probed(8081)]).risk).toBe("unknown");
  expect(plan([probed(8080)], [probed(8081, ["--health=:8081"])]).risk).toBe("routine");
  expect(plan([web({}), service({ targetPort: 8080 })], [web({}), service({ targetPort: 80 })]).risk).toBe("unknown");
});

test("a Job that merely mentions a missing Secret's name is not taken to make it", () => {
  const job = (...args) => workload("Job", "shop/once", { containers: [{ name: "main", args }] });
  expect(plan([web()], [needing("a"), job("--host=login")]).risk).toBe("unknown");
  expect(plan([web()], [needing("a"), job("create", "--secret-name=login")]).risk).toBe("routine");
});

describe("with no route", () => {
  const role = (verbs) => [
    object("ClusterRole", "reader", { rules: [{ apiGroups: [""], resources: ["pods"], verbs }] }),
    object("ClusterRoleBinding", "reader", {
      roleRef: { kind: "ClusterRole", name: "reader" },
      subjects: [{ kind: "ServiceAccount", name: "prometheus", namespace: "monitoring" }],
    }),
  ];
  const scaling = workload(
    "StatefulSet",
    "shop/db",
    {},
    { replicas: 3, persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } },
  );
  const unread = (from, to) => upgrade({ from, to, unread: {} });
  const versioned = (version) => labelled(web({ image: `web:${version}` }), { app: "web", "helm.sh/chart": version });
  const hashed = (hash) => [
    web(http(), { volumes: [{ name: "a", configMap: { name: `web-${hash}` } }] }),
    object("ConfigMap", `shop/web-${hash}`),
  ];

  test.each([
    ["a new image", [versioned("1"), service()], [versioned("2"), service()], "routine"],
    ["added objects", [web()], [web(), service(), ingress({ number: 80 }, { ingressClassName: "nginx" })], "routine"],
    ["a ConfigMap with a hash in its name", hashed("41d8e0"), hashed("9b2c77"), "routine"],
    ["a renamed CronJob", [workload("CronJob", "shop/a")], [workload("CronJob", "shop/b")], "routine"],
    ["an added CRD", [], [crd("widgets", "example.com", "Widget")], "routine"],
    ["a StatefulSet that would delete claims if it scaled down", [scaling], [scaling], "routine"],
    ["fewer rights for someone else's account", role(["get", "list"]), role(["get"]), "unknown"],
    ["a dropped ConfigMap", [object("ConfigMap", "shop/settings")], [], "unknown"],
    ["a dropped key", [secret(["a", "b"])], [secret(["a"])], "unknown"],
    ["a dropped pod label", [web()], [labelled(web(), {})], "unknown"],
    ["a dropped Service that may select others' pods", [service()], [], "unknown"],
    ["a new need of something outside", [web()], [needing("a")], "unknown"],
    ["a key that the release's Secret lacks", [needing("a"), secret(["a"])], [needing("b"), secret(["a"])], "outage"],
    ["a selector that leaves the pods", [web(), service()], [web(), service({}, { selector: { a: "b" } })], "outage"],
  ])("%s", (_, from, to, risk) => expect(unread(from, to)).toMatchObject({ risk, basis: "status" }));

  test("the release alone settles a new image, and not a label that someone may select by", () => {
    expect(unread([web()], [web({ ...http(), image: "web:2" })]).needsCluster).toBe(false);
    expect(unread([versioned("1")], [versioned("2")]).needsCluster).toBe(true);
  });

  test("a routine plan says what was checked, and what it cannot see", () => {
    expect(unread([versioned("1"), service()], [versioned("2"), service()])).toMatchObject({
      checked: expect.arrayContaining([expect.stringMatching(/^1 Service: /)]),
      unseen: [expect.stringContaining("new images"), expect.stringContaining("outside this release")],
    });
  });
});
