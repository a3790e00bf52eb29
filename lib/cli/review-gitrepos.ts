import { present, someOf, unique } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { addressText } from "@/lib/kube/object";
import { branchOf, follows, type GitJob, type ReviewSources } from "@/lib/render/fleet-job";
import type { PullRequest } from "./review-ci";

/** Which GitRepos a merge reaches. */

export interface Merge extends Pick<PullRequest, "base" | "rerunsOnNewBase"> {
  /** Those of the checkout's remotes. */
  repositories: string[];
}

interface Chosen {
  jobs: GitJob[];
  notes: string[];
  /** Set when the merge also reaches a GitRepo that the token may not review. */
  isPartial?: boolean;
}

const refText = (job: GitJob) =>
  branchOf(job) ? `follows the branch ${branchOf(job)}` : `is pinned to the revision ${job.spec.revision}`;

const described = (jobs: GitJob[], say: (job: GitJob) => string) =>
  someOf(
    jobs.map((job) => `${addressText(job)} ${say(job)}`),
    10,
  );

const waitsForJob = (job: GitJob) =>
  job.spec.branch &&
  job.spec.revision &&
  `GitRepo ${addressText(job)} has a branch and a revision, so the merge may start no job. Its next job deploys the branch.`;

function limitText({ workspaces }: ReviewSources) {
  return workspaces && `The token may review only in ${someOf(workspaces, 10)}, so no GitRepo elsewhere was looked at.`;
}

function named(sources: ReviewSources, ids: string[], { repositories, base }: Merge) {
  const jobs = unique(ids).map((id) => {
    const job = sources.gitRepos.find((candidate) => addressText(candidate) === id);
    if (job) return job;
    const alike = sources.gitRepos.filter(({ name }) => name === id.split("/").at(-1));
    const known = (alike.length ? alike : sources.gitRepos).map(addressText);
    const hint = known.length > 0 && `--gitrepo takes NAMESPACE/NAME, such as ${someOf(known, 10)}.`;
    throw new InputError(present([`There is no GitRepo ${id}.`, hint, limitText(sources)]).join(" "));
  });
  const notes = jobs.flatMap((job) => {
    const isOtherRepository = repositories.length > 0 && !repositories.includes(job.repository);
    const isOtherRef = base ? !follows(job, base) : !branchOf(job);
    const difference = isOtherRepository ? `follows ${job.repository}` : isOtherRef && refText(job);
    return present([
      difference && `GitRepo ${addressText(job)} ${difference}. It is planned as if it got this checkout.`,
      waitsForJob(job),
    ]);
  });
  return { jobs, notes };
}

function following(sources: ReviewSources, { repositories, base: given, rerunsOnNewBase }: Merge) {
  const refuse = (...texts: (string | false | undefined)[]) =>
    new InputError(present([...texts, limitText(sources)]).join(" "));
  if (!repositories.length)
    throw refuse("The folder has no git remote, so name its GitRepo with --gitrepo NAMESPACE/NAME.");
  const ofRepository = sources.gitRepos.filter(({ repository }) => repositories.includes(repository));
  if (!ofRepository.length)
    throw refuse(
      `No GitRepo follows ${someOf(repositories)}.`,
      sources.gitRepos.length > 0 &&
        `Name one with --gitrepo: ${described(sources.gitRepos, ({ repository }) => `follows ${repository}`)}.`,
    );

  const branches = unique(present(ofRepository.map(branchOf)));
  if (!given && branches.length > 1)
    throw refuse(`Say with --base which branch this is merged into: ${described(ofRepository, refText)}.`);
  const base = given ?? branches[0];
  const jobs = ofRepository.filter((job) => base && follows(job, base));
  const others = ofRepository.filter((job) => !jobs.includes(job));
  const isPartial = (jobs.length ? jobs : others).some(({ hasHiddenPeer }) => hasHiddenPeer);
  if (!jobs.length) {
    if (isPartial) throw refuse(`A merge into ${base} reaches only GitRepos that the token may not review.`);
    if (!given)
      throw refuse(
        `No GitRepo follows a branch: ${described(others, refText)}.`,
        "Say with --base which branch this is merged into, or name one with --gitrepo.",
      );
    if (!rerunsOnNewBase) throw refuse(`No GitRepo follows the branch ${given}: ${described(others, refText)}.`);
  }
  const skipped =
    others.length > 0 && `A merge into ${base} does not reach these GitRepos: ${described(others, refText)}.`;
  return { jobs, isPartial, notes: present([skipped, ...jobs.map(waitsForJob), limitText(sources)]) };
}

/** A review of nothing is green, so it gives none only if no GitRepo follows the base, and that can be neither misspelt nor changed unseen. */
export const chosenGitRepos = (sources: ReviewSources, ids: string[], merge: Merge): Chosen =>
  ids.length ? named(sources, ids, merge) : following(sources, merge);
