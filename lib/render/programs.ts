import { execFile } from "node:child_process";
import { accessSync, constants, existsSync, readdirSync, statSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { lock } from "proper-lockfile";
import { messageOf } from "@/lib/base/errors";
import { Interrupted } from "./limits";

const run = promisify(execFile);

const CONDA_TOOLS = ["micromamba", "mamba", "conda"];
/** An interrupted install leaves programs that may be cut short. */
const COMPLETE_MARK = "complete";
const INSTALL_SECONDS = 600;

export const PACKAGES = { helm: "kubernetes-helm=4.2.0", kustomize: "kustomize=5.8.1" };
export type Program = keyof typeof PACKAGES;

function isExecutable(file: string) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export const copiesOf = (name: string, folders: string[]) =>
  folders.map((folder) => join(folder, name)).filter(isExecutable);

export function givenFolders() {
  const { KUBEBUILDER_ASSETS = "", PATH = "" } = process.env;
  return [KUBEBUILDER_ASSETS, ...PATH.split(delimiter)].filter(Boolean);
}

const cacheFolder = () => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "holdfast");
const isComplete = (prefix: string) => existsSync(join(prefix, COMPLETE_MARK));

function cachedFolders() {
  const cache = cacheFolder();
  const prefixes = existsSync(cache) ? readdirSync(cache).map((name) => join(cache, name)) : [];
  return prefixes.filter(isComplete).map((prefix) => join(prefix, "bin"));
}

export async function firstHelm(folders: string[], oldestMajor: number) {
  for (const program of copiesOf("helm", folders)) {
    const version = await run(program, ["version", "--short"]).catch(() => undefined);
    if (Number(version?.stdout.match(/^v?(\d+)\./)?.[1]) >= oldestMajor) return program;
  }
}

/**
 * Gives the cache's folder of programs with this name, after filling it from conda-forge if need be, or `undefined`
 * when there is nothing to do that with. Any number of processes may ask at once.
 */
export async function fetchedFolder(name: string, packages: string[], onFetch?: (prefix: string) => void) {
  const prefix = join(cacheFolder(), name);
  if (isComplete(prefix)) return join(prefix, "bin");
  const [tool] = CONDA_TOOLS.flatMap((each) => copiesOf(each, givenFolders()));
  if (!tool) return undefined;

  await mkdir(dirname(prefix), { recursive: true });
  // One lock for all folders, since they share conda's own cache of packages.
  const unlock = await lock(dirname(prefix), {
    lockfilePath: join(dirname(prefix), "fetching"),
    stale: 60_000,
    retries: { retries: INSTALL_SECONDS * 4, factor: 1, minTimeout: 250 },
    onCompromised: () => {},
  });
  try {
    if (isComplete(prefix)) return join(prefix, "bin");
    onFetch?.(prefix);
    await rm(prefix, { recursive: true, force: true });
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
    await run(tool, [...args, ...packages], { timeout: INSTALL_SECONDS * 1000 }).catch((error) => {
      throw new Error((error.stderr || messageOf(error)).trim().replace(/\s+/g, " ").slice(0, 300));
    });
    await writeFile(join(prefix, COMPLETE_MARK), "");
    return join(prefix, "bin");
  } finally {
    await unlock().catch(() => {});
  }
}

export async function findProgram(name: Program): Promise<string> {
  const search = async (folders: string[]) => (name === "helm" ? firstHelm(folders, 3) : copiesOf(name, folders)[0]);
  const found = await search([...givenFolders(), ...cachedFolders()]);
  if (found) return found;

  const needs = `Rendering needs ${name === "helm" ? "helm 3 or 4" : name}. Put it on PATH`;
  // Not on standard output, which may be JSON.
  const onFetch = (prefix: string) => console.error(`Fetching ${name} from conda-forge into ${prefix}`);
  const folder = await fetchedFolder(PACKAGES[name].replace("=", "-"), [PACKAGES[name]], onFetch).catch((error) => {
    throw new Interrupted(`${needs}: fetching it from conda-forge failed (${messageOf(error)}).`);
  });
  if (!folder) throw new Interrupted(`${needs}, or install micromamba, and it is fetched from conda-forge.`);
  const fetched = await search([folder]);
  if (!fetched) throw new Interrupted(`${needs}, or remove ${dirname(folder)}, which is damaged.`);
  return fetched;
}
