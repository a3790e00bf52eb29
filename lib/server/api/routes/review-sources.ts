import { EVERY_WORKSPACE, workspacesIn } from "@/lib/fleet/workspaces";
import { reviewSourcesIn, reviewSourcesSchema } from "@/lib/render/fleet-job";
import { HttpError } from "../../http-error";
import { route } from "../route";

export const reviewSourcesRoute = route({
  method: "GET",
  path: "/review-sources",
  summary: "What `holdfast review` needs to build Bundles as Fleet's git job does. It needs the permission `review`",
  answers: reviewSourcesSchema,
  answer({ whole, visitor }) {
    const reviewing = whole.within(visitor, "review");
    if (!reviewing) throw new HttpError(403, `${visitor.user} has the permission review in no workspace.`);
    const { fleetVersion, gitRepos } = reviewSourcesIn(whole.source.fleet());
    const mayReview = (workspace: string) => visitor.may("review", workspace);
    return {
      fleetVersion,
      gitRepos: gitRepos.filter(({ namespace }) => mayReview(namespace)),
      workspaces: mayReview(EVERY_WORKSPACE) ? undefined : workspacesIn(whole.source.fleet()).filter(mayReview),
    };
  },
});
