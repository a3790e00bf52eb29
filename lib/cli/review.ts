import { planReview } from "@/lib/analysis/review/plan";
import type { ReviewReport, ReviewRequest } from "@/lib/analysis/review/types";
import { InputError, messageOf } from "@/lib/base/errors";
import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { openSource } from "@/lib/cluster/open";
import { maskedShapes } from "@/lib/masking/text";
import { impactOf } from "@/lib/plan/impact";
import { type ReviewSources, reviewSourcesIn, reviewSourcesSchema } from "@/lib/render/fleet-job";
import { type ApiClient, SERVER_OPTIONS, serverIn } from "./api-client";
import { defineCommand, type Flags, repeatedFlag, switchFlag, valueFlag } from "./command";
import { commentText } from "./comment";
import { choiceOf, REPORT_OPTIONS } from "./options";
import { pullRequestIn } from "./review-ci";
import { type ReviewChoice, requestFor } from "./review-request";
import { FAIL_ON, reviewStatusOf, type Strictness } from "./review-status";
import { printAside } from "./run";
import { printForecast } from "./what-if-check";

const OPTIONS = {
  ...REPORT_OPTIONS,
  ...SERVER_OPTIONS,
  gitrepo: repeatedFlag("Review for the GitRepo NAMESPACE/NAME. Default: those that follow the checkout's remote"),
  base: valueFlag("The branch that this is merged into. Default: the pull request's, in GitHub's and GitLab's CI"),
  markdown: switchFlag("Print a comment for the pull request"),
  "fail-on": valueFlag(`The mildest risk that exits with 1: ${FAIL_ON.join(", ")}. Default: unknown`),
  "allow-unknown": switchFlag("With --fail-on data-loss or outage, do not exit with 2 for what is unknown"),
  fleet: valueFlag("Fleet's fleet program. Default: the one on PATH"),
  "helm-secrets": valueFlag("A folder with the GitRepos' Helm Secrets, as SECRET/KEY, for private charts"),
  title: valueFlag("The pull request's title, for the review's page. Default: from CI's variables"),
  url: valueFlag("The pull request's address, likewise"),
};
type Given = Flags<typeof OPTIONS> & { dir?: string };

/** A running Holdfast, or this process with a kubeconfig or a snapshot. */
interface Reviewer {
  sources: ReviewSources;
  plan(request: ReviewRequest): Promise<ReviewReport>;
  /** Where its pages are. */
  url?: string;
  close?(): void;
}

async function serverReviewer(client: ApiClient, { base }: ReviewChoice): Promise<Reviewer> {
  const query = base ? `?${new URLSearchParams({ base })}` : "";
  const { data: sources } = reviewSourcesSchema.safeParse(await client.get(`/review-sources${query}`));
  if (!sources) throw new InputError(`${client.url} did not answer as this version of Holdfast does.`);
  return { sources, url: client.url, plan: (request) => client.post("/reviews", request) };
}

async function ownReviewer(given: Given): Promise<Reviewer> {
  const { source } = await openSource(choiceOf(given), GATE_WATCHES);
  return {
    sources: reviewSourcesIn(source.fleet()),
    plan: async (request) => (await planReview(source, request)).report,
    close: () => source.close(),
  };
}

const warn = (text: string) => printAside(`holdfast: ${text}`);

function strictnessOf(given: Given): Strictness {
  const failOn = FAIL_ON.find((choice) => choice === (given["fail-on"] ?? "unknown"));
  if (!failOn) throw new InputError(`--fail-on takes one of ${FAIL_ON.join(", ")}, not "${given["fail-on"]}".`);
  return { failOn, allowUnread: given["allow-unread"] ?? false, allowUnknown: given["allow-unknown"] ?? false };
}

function reviewChoiceOf(given: Given): ReviewChoice {
  if (given.url && !/^https?:\/\/\S+$/.test(given.url))
    throw new InputError("--url takes the pull request's address, such as https://github.com/acme/infra/pull/7");
  const inCi = pullRequestIn(process.env);
  return {
    dir: given.dir,
    gitRepos: given.gitrepo ?? [],
    fleet: given.fleet,
    helmSecrets: given["helm-secrets"],
    base: given.base || inCi.base,
    rerunsOnNewBase: !given.base && inCi.rerunsOnNewBase,
    title: given.title || inCi.title,
    url: given.url || inCi.url,
    commit: inCi.commit,
  };
}

const reachingNothing = ({ base }: ReviewChoice): ReviewReport => ({
  headline: `Merging this into ${base} reaches no GitRepo`,
  risk: "routine",
  impact: impactOf([]),
  ...{ plans: [], installs: [], pending: [], unknowns: [], notes: [], unread: [], diffs: [] },
});

async function reviewed(given: Given) {
  const [strictness, choice] = [strictnessOf(given), reviewChoiceOf(given)];
  const client = serverIn(given);
  const reviewer = await (client ? serverReviewer(client, choice) : ownReviewer(given));
  try {
    const { request, warning } = await requestFor(reviewer.sources, choice);
    if (warning) warn(warning);
    const report = request.gitRepos.length ? await reviewer.plan(request) : reachingNothing(choice);
    const link = reviewer.url && report.review && reviewer.url + report.review.path;
    const { json, markdown } = given;
    const plans = printForecast(
      { ...report, notes: [...(request.notes ?? []), ...report.notes] },
      { json, markdown, link, approval: report.review?.approval },
    );
    if (link && (json || markdown)) warn(`The review is at ${link}`);
    const { status, why } = reviewStatusOf({ ...report, plans }, strictness);
    if (why) warn(why);
    return status;
  } finally {
    reviewer.close?.();
  }
}

async function run(given: Given) {
  if (given.json && given.markdown) throw new InputError("--markdown does not go with --json");
  return reviewed(given).catch((error) => {
    // The comment on an earlier commit may say that all is well, so there must be one to take its place.
    const unknowns = [maskedShapes(messageOf(error))];
    if (given.markdown)
      console.log(commentText({ headline: "What merging this does is unknown", plans: [], unknowns }));
    throw error;
  });
}

export const review = defineCommand({
  name: "review",
  summary: "Print what merging a git checkout would delete or break",
  optional: { dir: "The checkout. Default: the current folder" },
  flags: OPTIONS,
  details:
    "It changes neither the checkout nor any deployment. Exit status: 0 no harm, or all of it approved ahead, 1 harm or an unknown outcome, 2 could not tell.",
  run,
});
