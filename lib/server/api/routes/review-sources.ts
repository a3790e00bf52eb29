import { z } from "zod";
import { EVERY_WORKSPACE, workspacesIn } from "@/lib/fleet/workspaces";
import { branchOf, follows, type GitJob, reviewSourcesIn, reviewSourcesSchema } from "@/lib/render/fleet-job";
import { HttpError } from "../../http-error";
import { text } from "../queries";
import { route } from "../route";

export const reviewSourcesRoute = route({
  method: "GET",
  path: "/review-sources",
  summary: "What `holdfast review` needs to build Bundles as Fleet's git job does. It needs the permission `review`",
  query: z.object({ base: text("The branch that the checkout is merged into") }),
  answers: reviewSourcesSchema,
  answer({ whole, visitor, query }) {
    const reviewing = whole.within(visitor, "review");
    if (!reviewing) throw new HttpError(403, `${visitor.user} has the permission review in no workspace.`);
    const { fleetVersion, gitRepos } = reviewSourcesIn(whole.source.fleet());
    const mayReview = (workspace: string) => visitor.may("review", workspace);
    const hidden = gitRepos.filter(({ namespace }) => !mayReview(namespace));
    function flagged(job: GitJob): GitJob {
      const base = query.base ?? branchOf(job);
      const hasHiddenPeer = base && hidden.some((other) => other.repository === job.repository && follows(other, base));
      return hasHiddenPeer ? { ...job, hasHiddenPeer } : job;
    }
    return {
      fleetVersion,
      gitRepos: gitRepos.filter(({ namespace }) => mayReview(namespace)).map(flagged),
      workspaces: mayReview(EVERY_WORKSPACE) ? undefined : workspacesIn(whole.source.fleet()).filter(mayReview),
    };
  },
});
