import type { BuiltGitRepo } from "@/lib/analysis/review/types";
import { present } from "@/lib/base/collections";
import { addressText } from "@/lib/kube/object";
import { buildBundles } from "@/lib/render/fleet-apply";
import { gitRootOf, isKnownToLack, readCheckout, realFolder, repositoriesOf } from "@/lib/render/fleet-checkout";
import type { ReviewSources } from "@/lib/render/fleet-job";
import { type FleetProgram, findFleet, howToGetFleet } from "@/lib/render/fleet-program";
import type { SentReview } from "@/lib/server/dashboard/reviews/pages";
import type { PullRequest } from "./review-ci";
import { chosenGitRepos } from "./review-gitrepos";

export interface ReviewChoice extends PullRequest {
  dir?: string;
  gitRepos: string[];
  fleet?: string;
  helmSecrets?: string;
}

function versionWarning({ version }: FleetProgram, wanted: string | undefined) {
  if (!wanted) return `The fleet program is ${version}, and the controller's version could not be read.`;
  if (version.replace(/^v?|[-+].*/g, "") === wanted.slice(1)) return undefined;
  return `The fleet program is ${version} and the controller is ${wanted}, so Fleet may build other Bundles than were planned. ${howToGetFleet(wanted)}`;
}

/** Builds the Bundles of each GitRepo that the merge reaches. The notes say what the plans rest on. */
export async function requestFor(
  sources: ReviewSources,
  choice: ReviewChoice,
): Promise<{ request: SentReview; warning?: string }> {
  const folder = realFolder(choice.dir ?? ".");
  const gitRoot = gitRootOf(folder);
  const repositories = gitRoot ? await repositoriesOf(gitRoot) : [];
  const { jobs, notes, isPartial } = chosenGitRepos(sources, choice.gitRepos, { ...choice, repositories });
  if (!jobs.length) return { request: { gitRepos: [], notes } };
  // A GitRepo's paths start at its repository's root. A named folder inside some other repository stands for that root.
  const isOwnRepository = choice.dir === undefined || jobs.some(({ repository }) => repositories.includes(repository));
  const checkout = await readCheckout((isOwnRepository && gitRoot) || folder);
  const program = await findFleet(choice.fleet, sources.fleetVersion);
  const helmSecrets = choice.helmSecrets && realFolder(choice.helmSecrets);

  const gitRepos: BuiltGitRepo[] = [];
  for (const job of jobs) {
    const id = addressText(job);
    const built = await buildBundles(job, { program, checkout, helmSecrets });
    gitRepos.push({ id, bundles: built.bundles });
    notes.push(...built.notes);
    if (job.commit && (await isKnownToLack(checkout, job.commit)))
      notes.push(
        `The checkout lacks the commit ${job.commit.slice(0, 7)}, which GitRepo ${id} is at, so the plans undo it although a merge would not. Merge or rebase first.`,
      );
  }
  if (checkout.isEdited) notes.push("The checkout has changes that are not committed, and the plans include them.");
  const warning = versionWarning(program, sources.fleetVersion);
  const { title, url, commit = checkout.commit } = choice;
  return { request: { gitRepos, commit, title, url, isPartial, notes: present([warning, ...notes]) }, warning };
}
