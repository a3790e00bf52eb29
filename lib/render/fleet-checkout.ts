import { execFile, execFileSync } from "node:child_process";
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { groupBy, packed, present, someOf, unique } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import { repositoryOf } from "./fleet-repository";
import { MIB } from "./limits";

/** Reads a git checkout, and never writes to it. */

interface CheckoutFile {
  /** From the root. */
  name: string;
  /** Set unless it has been edited. `repository` is the root, or a submodule's folder. */
  blob?: { repository: string; id: string; isLink: boolean };
}

export interface Checkout {
  root: string;
  /** Its files and links. */
  files: CheckoutFile[];
  commit?: string;
  /** Whether its files differ from that commit's. */
  isEdited: boolean;
}

const SUBMODULE_MODE = "160000";
const LINK_MODE = "120000";
const NOT_CHECKED_OUT = "S";
const IN_CONFLICT = "M";
const BLOBS_AT_ONCE = 2_000;

const run = promisify(execFile);

function gitCall(cwd: string, args: string[]) {
  // Without the first, `git status` rewrites the index.
  const all = ["--no-optional-locks", "-c", "core.fsmonitor=false", ...args];
  // In a git hook, these name the hook's repository, whatever the folder is.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, HOLDFAST_TOKEN: _token, ...env } = process.env;
  return { all, options: { cwd, env: env as NodeJS.ProcessEnv, maxBuffer: 1024 * MIB } };
}

async function git(cwd: string, ...args: string[]) {
  const { all, options } = gitCall(cwd, args);
  return (await run("git", all, options)).stdout;
}

const gitOrRefuse = (cwd: string, ...args: string[]) =>
  git(cwd, ...args).catch((error) => {
    const why = error.code === "ENOENT" ? "git is not on PATH" : error.stderr || messageOf(error);
    throw new InputError(`Cannot read the checkout ${cwd}: ${why.trim().replace(/\s+/g, " ")}`);
  });

export function realFolder(folder: string) {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`${folder} is not a folder.`);
  return realpathSync(folder);
}

const isGitRoot = (folder: string) => existsSync(join(folder, ".git"));

export function gitRootOf(folder: string): string | undefined {
  if (isGitRoot(folder)) return folder;
  return dirname(folder) === folder ? undefined : gitRootOf(dirname(folder));
}

/** Of all its remotes, since a fork has the followed repository as `upstream`. Both before and after `insteadOf`. */
export async function repositoriesOf(root: string) {
  const rewritten = await gitOrRefuse(root, "remote", "--verbose");
  const written = await git(root, "config", "--get-regexp", "^remote\\..*\\.url$").catch(() => "");
  const urls = [...rewritten.matchAll(/\t(.*) \(fetch\)/g), ...written.matchAll(/^\S+ (.*)/gm)];
  return unique(present(urls.map(([, url = ""]) => repositoryOf(url))));
}

const entriesIn = (output: string) => present(output.split("\0"));

/** What a commit of everything would hold. A part that is not on disk would read as deleted, so that is refused. */
async function filesInGit(root: string): Promise<CheckoutFile[]> {
  const tracked = entriesIn(await gitOrRefuse(root, "ls-files", "-z", "-t", "--stage")).map((entry) => {
    const [tag, mode, id = ""] = entry.split(" ");
    return { tag, mode, id, name: entry.slice(entry.indexOf("\t") + 1) };
  });
  const isOnDisk = (name: string) => Boolean(lstatSync(join(root, name), { throwIfNoEntry: false }));
  const absent = tracked.filter(({ tag, name }) => tag === NOT_CHECKED_OUT && !isOnDisk(name)).map(({ name }) => name);
  if (absent.length)
    throw new InputError(`The checkout is sparse, and lacks ${someOf(absent)}. Run git sparse-checkout disable.`);

  const untracked = entriesIn(await gitOrRefuse(root, "ls-files", "-z", "--others", "--exclude-standard"));
  const edited = new Set(entriesIn(await gitOrRefuse(root, "ls-files", "-z", "--modified")));
  const files: CheckoutFile[] = tracked
    .filter(({ mode }) => mode !== SUBMODULE_MODE)
    .map(({ tag, mode, id, name }) =>
      edited.has(name) || tag === IN_CONFLICT
        ? { name }
        : { name, blob: { repository: root, id, isLink: mode === LINK_MODE } },
    );
  for (const name of untracked) files.push({ name });
  for (const { name } of tracked.filter((entry) => entry.mode === SUBMODULE_MODE && isOnDisk(entry.name))) {
    if (!isGitRoot(join(root, name)))
      throw new InputError(
        `The submodule ${name} is not checked out, and Fleet reads it. Run git submodule update --init --recursive.`,
      );
    for (const file of await filesInGit(join(root, name))) files.push({ ...file, name: join(name, file.name) });
  }
  return files;
}

/** It follows no link. */
const filesBelow = (root: string, folder = ""): string[] =>
  readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => name !== ".git")
    .flatMap((entry) => (entry.isDirectory() ? filesBelow(root, join(folder, entry.name)) : join(folder, entry.name)));

/** A folder that is not the root of a git repository is taken with all that it holds. */
export async function readCheckout(root: string): Promise<Checkout> {
  const onDisk = (files: CheckoutFile[]) =>
    [...groupBy(files, ({ name }) => name).values()]
      .map(([file]) => file)
      .filter(({ name }) => isFileOrLink(root, name));
  if (!isGitRoot(root)) return { root, files: onDisk(filesBelow(root).map((name) => ({ name }))), isEdited: false };
  return {
    root,
    files: onDisk(await filesInGit(root)),
    commit: (await git(root, "rev-parse", "--verify", "HEAD").catch(() => undefined))?.trim(),
    isEdited: Boolean(await gitOrRefuse(root, "status", "--porcelain")),
  };
}

/** The index can still list a file whose folder has since become a link, or a file. */
function isFileOrLink(root: string, name: string) {
  const [file, folder] = [join(root, name), dirname(join(root, name))];
  if (!existsSync(folder) || realpathSync.native(folder) !== folder || !statSync(folder).isDirectory()) return false;
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return Boolean(stats?.isFile() || stats?.isSymbolicLink());
}

/** False also where a shallow clone, or one that has not fetched the commit, cannot tell. */
export async function isKnownToLack({ root, commit: head }: Checkout, commit: string) {
  if (!head || !/^[0-9a-f]{40,64}$/.test(commit)) return false;
  if ((await gitOrRefuse(root, "rev-parse", "--is-shallow-repository")).trim() !== "false") return false;
  return git(root, "merge-base", "--is-ancestor", commit, head).then(
    () => false,
    (error) => error.code === 1,
  );
}

/** Each comes as a line `ID blob SIZE`, its bytes, and a line break. */
function withContents<Blob extends { id: string }>(repository: string, blobs: Blob[]) {
  const { all, options } = gitCall(repository, ["cat-file", "--batch"]);
  const output = execFileSync("git", all, { ...options, input: blobs.map(({ id }) => `${id}\n`).join("") });
  let at = 0;
  return blobs.map((blob) => {
    const start = output.indexOf("\n", at) + 1;
    const size = output.toString("utf8", at, start).match(/ blob (\d+)\n$/)?.[1];
    if (!size) throw new InputError(`Cannot read the checkout ${repository}: git lacks the object ${blob.id}`);
    at = start + Number(size) + 1;
    return { ...blob, content: output.subarray(start, at - 1) };
  });
}

function* storedFiles(files: CheckoutFile[]) {
  const blobs = files.flatMap(({ name, blob }) => (blob ? { ...blob, name } : []));
  for (const [repository, own] of groupBy(blobs, (blob) => blob.repository))
    for (const batch of packed(own, () => 1, BLOBS_AT_ONCE)) yield* withContents(repository, batch);
}

/**
 * `fleet` writes a chart's dependencies beside the chart, so it works on a copy. Fleet's clone has each file as it is
 * stored, whereas git has put those on disk through `autocrlf` and `.gitattributes`.
 */
export function copyCheckout({ root, files }: Checkout, copy: string) {
  for (const folder of unique([".", ...files.map(({ name }) => dirname(name))]))
    mkdirSync(join(copy, folder), { recursive: true });
  const links: { name: string; target: string | Buffer }[] = [];
  for (const { name, isLink, content } of storedFiles(files))
    if (isLink) links.push({ name, target: Buffer.from(content) });
    else writeFileSync(join(copy, name), content);
  for (const { name } of files.filter(({ blob }) => !blob))
    if (lstatSync(join(root, name)).isSymbolicLink()) links.push({ name, target: readlinkSync(join(root, name)) });
    else copyFileSync(join(root, name), join(copy, name), constants.COPYFILE_FICLONE);
  // Last, so that nothing is written through one where two names differ only in case.
  for (const { name, target } of links) symlinkSync(target, join(copy, name));
}
