import { accessSync, constants, existsSync, writeFileSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { InputError, messageOf } from "@/lib/kube/errors";
import { run } from "./child";

const NAMES = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"] as const;
const PACKAGES = ["etcd=3.4.16", "kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "kubernetes-helm=4.2.0"];
const CONDA_TOOLS = ["micromamba", "mamba", "conda"];

export type Programs = Record<(typeof NAMES)[number], string>;

export class MissingProgramsError extends InputError {
  constructor(missing: string[], installFailure?: string) {
    const remedy = installFailure
      ? `Fetching them from conda-forge failed (${installFailure}).`
      : "Install micromamba, mamba or conda, and they are fetched from conda-forge.";
    const names = missing.map((name) => (name === "helm" ? "helm 4" : name)).join(", ");
    super(`The sandbox needs ${names}. ${remedy} You can also put them on PATH or in KUBEBUILDER_ASSETS.`);
  }
}

function isExecutable(file: string) {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

const copiesOf = (name: string, folders: string[]) => folders.map((folder) => join(folder, name)).filter(isExecutable);

/** Helm 3 has other flags and no post-renderer plugins. */
async function firstHelm4(copies: string[]) {
  for (const program of copies) {
    const version = await run({ program, args: ["version", "--short"] }).catch(() => "");
    if (/^v?4\./.test(version)) return program;
  }
}

async function search(folders: string[]) {
  const found = Object.fromEntries(NAMES.map((name) => [name, copiesOf(name, folders)[0]]));
  found.helm = await firstHelm4(copiesOf("helm", folders));
  return { programs: found as Programs, missing: NAMES.filter((name) => !found[name]) };
}

export async function findPrograms(log: (line: string) => void): Promise<Programs> {
  const { KUBEBUILDER_ASSETS = "", PATH = "", XDG_CACHE_HOME } = process.env;
  const folders = [KUBEBUILDER_ASSETS, ...PATH.split(delimiter)].filter(Boolean);
  const given = await search(folders);
  if (!given.missing.length) return given.programs;

  const prefix = join(XDG_CACHE_HOME || join(homedir(), ".cache"), "holdfast", "kubernetes-1.34.3-helm-4.2.0");
  // An interrupted install leaves programs that may be cut short.
  const completeMark = join(prefix, "complete");
  if (!existsSync(completeMark)) {
    const [tool] = CONDA_TOOLS.flatMap((name) => copiesOf(name, folders));
    if (!tool) throw new MissingProgramsError(given.missing);
    log(`Fetching etcd, Kubernetes and Helm from conda-forge into ${prefix}`);
    await rm(prefix, { recursive: true, force: true });
    await mkdir(dirname(prefix), { recursive: true });
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
    await run({ program: tool, args: [...args, ...PACKAGES] }).catch((error) => {
      throw new MissingProgramsError(given.missing, messageOf(error).replace(/\s+/g, " ").slice(0, 300));
    });
    writeFileSync(completeMark, "");
  }
  const cached = await search([join(prefix, "bin")]);
  if (cached.missing.length) throw new MissingProgramsError(cached.missing, `${prefix} is damaged: remove it`);
  return cached.programs;
}
