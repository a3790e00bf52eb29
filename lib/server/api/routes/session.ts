import { EVERY_WORKSPACE, workspacesIn } from "@/lib/fleet/workspaces";
import { PERMISSIONS } from "@/lib/policy/visitor";
import { sessionViewSchema } from "../../views/access";
import { route } from "../route";

export const sessionRoute = (hasSignIn: boolean) =>
  route({
    method: "GET",
    path: "/session",
    summary: "Who is asking, and what they may do in each workspace",
    answers: sessionViewSchema,
    answer: ({ dashboard, visitor: { user, may } }) => ({
      user,
      hasSignIn,
      seesAll: may("view", EVERY_WORKSPACE),
      workspaces: workspacesIn(dashboard.source.fleet())
        .filter((name) => may("view", name))
        .map((name) => ({ name, permissions: PERMISSIONS.filter((permission) => may(permission, name)) })),
    }),
  });
