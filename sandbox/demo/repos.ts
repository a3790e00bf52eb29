import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import type { Labels } from "@/lib/kube/object";
import type { ClusterSpec, Repo } from "../types";

export const DEMO_DIR = join(PACKAGE_ROOT, "sandbox", "demo");

export const SNAPSHOT_DIR = join(DEMO_DIR, "snapshot");

export const CLUSTERS: ClusterSpec[] = [
  { name: "prod-1", route: "secret", labels: { env: "prod", region: "eu-west" } },
  { name: "prod-2", route: "secret", labels: { env: "prod", region: "us-east", tools: "wiki" } },
  { name: "edge-1", route: "none", labels: { env: "edge", region: "eu-north" } },
  { name: "local", route: "local", labels: { env: "management" } },
];

const readTree = (root: string) =>
  readdirSync(root, { recursive: true })
    .map(String)
    .filter((file) => statSync(join(root, file)).isFile())
    .map((file) => [file, readFileSync(join(root, file), "utf8")] as const);

/** An `overlay` is a folder of the repo with the files that another commit had. */
function readRepo(
  name: string,
  paths: string[],
  matchLabels: Labels,
  { workspace = "fleet-default", overlay = "" } = {},
) {
  const root = join(DEMO_DIR, "git", name);
  const tree = [...readTree(root), ...(overlay ? readTree(join(root, overlay)) : [])];
  const files = Object.fromEntries(tree.filter(([file]) => paths.some((path) => file.startsWith(`${path}/`))));
  const commit = createHash("sha1").update(JSON.stringify(files)).digest("hex");
  return { name, workspace, paths, files, commit, targets: [{ clusterSelector: { matchLabels } }] } satisfies Repo;
}

export const readRepos = () => ({
  // The faulty prune deletes every path's bundle and makes only the last one again.
  platform: readRepo("platform", ["longhorn", "longhorn-crd", "monitoring", "monitoring-crd", "cert-manager"], {
    env: "prod",
  }),
  apps: readRepo("apps", ["postgres", "shop", "redirects"], { env: "prod" }),
  appsAfter: readRepo("apps", ["postgres", "shop"], { env: "prod" }, { overlay: "after" }),
  office: readRepo("office", ["reports"], { env: "prod" }),
  officeAfter: readRepo("office", ["reports"], { env: "prod" }, { overlay: "after" }),
  public: readRepo("public", ["status-page", "notes"], { region: "eu-west" }),
  publicAfter: readRepo("public", ["status-page"], { region: "eu-west" }, { overlay: "after" }),
  tools: readRepo("tools", ["wiki"], { tools: "wiki" }),
  edge: readRepo("edge", ["sensor-gateway"], { env: "edge" }),
  servicesBefore: readRepo("services", ["checkout", "search"], { env: "prod" }, { overlay: "before" }),
  services: readRepo("services", ["checkout", "search"], { env: "prod" }),
  telemetry: readRepo("telemetry", ["forwarder"], { env: "edge" }),
  network: readRepo("network", ["proxy"], {}),
  networkAfter: readRepo("network", ["proxy"], {}, { overlay: "after" }),
  messaging: readRepo("messaging", ["queue"], { env: "prod" }),
  messagingAfter: readRepo("messaging", ["queue"], { env: "prod" }, { overlay: "after" }),
  marketing: readRepo("marketing", ["banners", "newsletter"], { region: "us-east" }),
  marketingAfter: readRepo("marketing", ["banners", "newsletter"], { region: "us-east" }, { overlay: "after" }),
  marketingProposed: readRepo("marketing", ["banners"], { region: "us-east" }, { overlay: "proposed" }),
  admin: readRepo("admin", ["audit-log"], { env: "management" }, { workspace: "fleet-local" }),
});
