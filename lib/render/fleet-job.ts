import { z } from "zod";
import { present } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import type { Fleet } from "@/lib/fleet/fleet";
import { GIT_REPOS, LABEL } from "@/lib/fleet/types";
import { addressText, isTerminating } from "@/lib/kube/object";
import { repositoryOf } from "./fleet-repository";

/** What Fleet's git job takes from a GitRepo, and how it calls `fleet apply`: `newJobSpec` in Fleet's gitjob.go. */

const text = z.string().nullish();
const flag = z.boolean().nullish();
const selector = z.record(z.string(), z.unknown()).nullish();

const jobSpecSchema = z.object({
  branch: text,
  revision: text,
  paths: z.array(z.string()).nullish(),
  bundles: z.array(z.object({ base: text, options: text })).nullish(),
  targets: z
    .array(
      z.object({
        name: text,
        clusterName: text,
        clusterSelector: selector,
        clusterGroup: text,
        clusterGroupSelector: selector,
      }),
    )
    .nullish(),
  targetNamespace: text,
  serviceAccount: text,
  paused: flag,
  forceSyncGeneration: z.number().nullish(),
  keepResources: flag,
  deleteNamespace: flag,
  correctDrift: z.object({ enabled: flag, force: flag, keepFailHistory: flag }).nullish(),
  helmSecretName: text,
  helmSecretNameForPaths: text,
  helmRepoURLRegex: text,
  insecureSkipTLSVerify: flag,
});

const gitJobSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  repository: z.string().describe("Its `spec.repo` as `HOST/PATH`, with no protocol, port or credentials."),
  commit: text.describe("The last commit that Fleet has seen."),
  labels: z.record(z.string(), z.string()),
  spec: jobSpecSchema.describe("The GitRepo's fields that the git job passes on. A Secret is only named."),
  hasHiddenPeer: z
    .boolean()
    .optional()
    .describe(
      "Set when a GitRepo that the caller may not review follows its repository at `base`, or else at its branch.",
    ),
});
export type GitJob = z.infer<typeof gitJobSchema>;

export const reviewSourcesSchema = z.object({
  fleetVersion: z.string().optional().describe("The controller's. Absent when it could not be read."),
  gitRepos: z.array(gitJobSchema),
  workspaces: z.array(z.string()).optional().describe("Set when the caller may review only in these."),
});
export type ReviewSources = z.infer<typeof reviewSourcesSchema>;

export const reviewSourcesIn = (fleet: Fleet): ReviewSources => ({
  fleetVersion: fleet.version,
  gitRepos: fleet
    .all(GIT_REPOS)
    .filter((repo) => !isTerminating(repo))
    .map(({ metadata: { namespace = "", name, labels = {} }, spec = {}, status }) => ({
      namespace,
      name,
      repository: repositoryOf(spec.repo ?? ""),
      commit: status?.commit,
      labels,
      spec: jobSpecSchema.parse(spec),
    })),
});

const short = (branch: string) => branch.replace(/^refs\/heads\//, "");

/** With both a branch and a revision, the job clones the branch. */
export const branchOf = ({ spec }: GitJob) =>
  spec.branch || !spec.revision ? short(spec.branch || "master") : undefined;

/** A revision can name a branch. */
export const follows = (job: GitJob, base: string) => (branchOf(job) ?? short(job.spec.revision ?? "")) === short(base);

const DEFAULT_TARGETS = [{ name: "default", clusterGroup: "default" }];
const SEPARATORS = [...":,|?<>"];

export function targetsFileOf({ spec }: GitJob) {
  const targets = spec.targets?.length ? spec.targets : DEFAULT_TARGETS;
  return JSON.stringify({ targets, targetRestrictions: targets });
}

/** The folders that the job reads, as the GitRepo has them. */
export function foldersOf({ spec }: GitJob) {
  if (spec.bundles?.length) return spec.bundles.map(({ base }) => base ?? "");
  return spec.paths?.length ? spec.paths : ["."];
}

function scanOf(job: GitJob) {
  const { bundles } = job.spec;
  if (!bundles?.length) return { flags: [], paths: foldersOf(job) };
  const separator = SEPARATORS.find((mark) => !bundles.some(({ base, options }) => `${base}${options}`.includes(mark)));
  if (!separator)
    throw new InputError(
      `Fleet starts no job for GitRepo ${addressText(job)}, since its bundles have all of ${SEPARATORS.join(" ")}`,
    );
  return {
    flags: ["--driven-scan", `--driven-scan-sep=${separator}`],
    paths: bundles.map(({ base, options }) => (base ?? "") + (options ? separator + options : "")),
  };
}

/** What follows `fleet apply` and the flags that name files. An option that is off is left out, as old versions lack some. */
export function applyArgsOf(job: GitJob): string[] {
  const { name, namespace, spec } = job;
  const labels = Object.entries({ ...job.labels, [LABEL.repo]: name }).map((label) => label.join("="));
  const drift = spec.correctDrift?.enabled ? spec.correctDrift : undefined;
  const { flags, paths } = scanOf(job);
  const options = present([
    `--label=${labels.join(",")}`,
    `--namespace=${namespace}`,
    `--service-account=${spec.serviceAccount ?? ""}`,
    `--sync-generation=${spec.forceSyncGeneration ?? 0}`,
    `--paused=${spec.paused ?? false}`,
    `--target-namespace=${spec.targetNamespace ?? ""}`,
    spec.keepResources && "--keep-resources",
    spec.deleteNamespace && "--delete-namespace",
    drift && "--correct-drift",
    drift?.force && "--correct-drift-force",
    drift?.keepFailHistory && "--correct-drift-keep-fail-history",
    spec.helmRepoURLRegex && `--helm-repo-url-regex=${spec.helmRepoURLRegex}`,
  ]);
  return [...options, ...flags, "--", name, ...paths];
}

export const helmSecretOf = ({ spec }: GitJob) => spec.helmSecretNameForPaths || spec.helmSecretName || undefined;
