import { stringify } from "yaml";
import { crd, mounting, object, storage, workload } from "@/lib/analysis/pending/world.fixture";
import { SECRET } from "../target";

/** One release, with an object for each rule of the planner. */

export const [CLAIM, VOLUME] = storage("shop/data");
const service = { namespace: "shop", name: "web" };

const container = {
  name: "main",
  image: "shop:1",
  command: ["sh", "-c"],
  args: ["kubectl delete -f /crds"],
  env: [{ name: "A", valueFrom: { secretKeyRef: { name: "database" } } }],
  envFrom: [{ configMapRef: { name: "crds" } }],
};
const pod = {
  serviceAccountName: "clean-up",
  containers: [container],
  volumes: [...mounting("data").volumes, { configMap: { name: "crds" } }, { hostPath: { path: "/var/lib" } }],
};

export const OBJECTS = [
  CLAIM,
  VOLUME,
  object("Secret", "shop/database", { stringData: { password: SECRET } }),
  object("Service", "shop/web", { metadata: { annotations: { a: "b" } }, spec: { selector: { app: "web" } } }),
  workload("DaemonSet", "shop/web", pod),
  workload("StatefulSet", "shop/database", {}, { volumeClaimTemplates: [{ metadata: { name: "data" } }] }),
  crd("carts", "example.com", "Cart", { finalizers: ["a"], ownerReferences: [{ kind: "Operator", uid: "1" }] }),
  object("ValidatingWebhookConfiguration", "shop", { webhooks: [{ name: "a", clientConfig: { service } }] }),
];

export const HOOKS = [
  workload("Job", "shop/clean-up", pod),
  object("ConfigMap", "shop/crds", { data: { "crds.yaml": stringify(crd("orders", "example.com", "Order")) } }),
  object("ClusterRole", "clean-up", { rules: [{ verbs: ["delete"], resources: ["pods"] }] }),
  object("ClusterRoleBinding", "clean-up", {
    subjects: [{ kind: "ServiceAccount", namespace: "shop", name: "clean-up" }],
    roleRef: { kind: "ClusterRole", name: "clean-up" },
  }),
];
