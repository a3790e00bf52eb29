import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findPrograms } from "@/sandbox/system/programs";
import { findProgram } from "./programs";

const SANDBOX_CACHE = "cache/holdfast/kubernetes-1.34.3-helm-4.2.0";
const SERVERS = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl"];

let root;

function program(path, script = "echo v4.2.0") {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
}

/** Like the real one, it refuses a prefix that exists. */
const installMicromamba = () =>
  program(
    "bin/micromamba",
    `prefix=$5; shift 8; echo "$@" >> ${root}/installs; mkdir $prefix $prefix/bin || exit 1
for package; do
  case $package in
    kubernetes-helm=*) names=helm;;
    kustomize=*) names=kustomize;;
    *) names="${SERVERS.join(" ")}";;
  esac
  for name in $names; do printf '#!/bin/sh\\necho v4.2.0\\n' > $prefix/bin/$name; chmod +x $prefix/bin/$name; done
done`,
  );
const installs = () => readFileSync(join(root, "installs"), "utf8").trim().split("\n").sort();

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "programs-"));
  vi.stubEnv("KUBEBUILDER_ASSETS", "").stubEnv("PATH", join(root, "bin"));
  vi.stubEnv("XDG_CACHE_HOME", join(root, "cache"));
  vi.spyOn(console, "error").mockImplementation(() => {});
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(root, { recursive: true });
});

test("each program is fetched once, however many ask at once, and the user is told", async () => {
  installMicromamba();
  const found = await Promise.all(["helm", "kustomize", "helm", "kustomize", "helm"].map(findProgram));
  expect(new Set(found).size).toBe(2);
  expect(installs()).toEqual(["kubernetes-helm=4.2.0", "kustomize=5.8.1"]);
  expect(console.error).toHaveBeenCalledWith(expect.stringContaining("Fetching helm from conda-forge"));
});

test("the sandbox's download serves the renderer too", async () => {
  installMicromamba();
  const [{ helm }] = await Promise.all([findPrograms(() => {}), findPrograms(() => {})]);
  expect(await findProgram("helm")).toBe(helm);
  expect(await findProgram("kustomize")).toBe(join(root, SANDBOX_CACHE, "bin/kustomize"));
  expect(installs()).toHaveLength(1);
});

test("a sandbox's cache that has no kustomize stays, and kustomize is fetched beside it", async () => {
  installMicromamba();
  for (const name of [...SERVERS, "helm"]) program(`${SANDBOX_CACHE}/bin/${name}`);
  writeFileSync(join(root, SANDBOX_CACHE, "complete"), "");
  const { helm } = await findPrograms(() => {});
  expect(await findProgram("helm")).toBe(helm);
  expect(await findProgram("kustomize")).toBe(join(root, "cache/holdfast/kustomize-5.8.1/bin/kustomize"));
  expect(installs()).toEqual(["kustomize=5.8.1"]);
});

test("a download that failed says why, and what it left is never run", async () => {
  program("cache/holdfast/kustomize-5.8.1/bin/kustomize");
  program("bin/micromamba", "echo 'No route to the channel' >&2; exit 1");
  await expect(findProgram("kustomize")).rejects.toThrow(/needs kustomize. Put it on PATH.*No route to the channel/);
  installMicromamba();
  await findProgram("kustomize");
  expect(installs()).toEqual(["kustomize=5.8.1"]);
});

test("neither Helm 2 nor a folder of that name counts as a program", async () => {
  program("bin/helm", "echo v2.17.0");
  mkdirSync(join(root, "bin/kustomize"));
  await expect(findProgram("helm")).rejects.toThrow(/needs helm 3 or 4.* or install micromamba/);
  await expect(findProgram("kustomize")).rejects.toThrow(/needs kustomize.* or install micromamba/);
});
