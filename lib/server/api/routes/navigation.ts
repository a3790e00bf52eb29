import { z } from "zod";
import { RISKS } from "@/lib/plan/types";
import { searchIn } from "../../dashboard/search";
import { INBOX_KINDS, INBOX_STATES, inboxSchema } from "../../views/inbox";
import { searchResultsSchema } from "../../views/search";
import { listQuery, oneOf, text } from "../queries";
import { route } from "../route";

export const NAVIGATION_ROUTES = [
  route({
    method: "GET",
    path: "/inbox",
    summary: "All that waits for a person's decision, worst first",
    query: listQuery({ kind: oneOf(INBOX_KINDS), state: oneOf(INBOX_STATES), risk: oneOf(RISKS) }),
    answers: inboxSchema,
    answer: ({ dashboard, search }) => dashboard.inbox.list(search),
  }),
  route({
    method: "GET",
    path: "/search",
    summary: "The clusters, bundles, releases and holds that best match some words",
    query: z.object({ q: text("Words that must all occur, such as a release's name and its cluster's") }),
    answers: searchResultsSchema,
    answer: async ({ dashboard, query }) => searchIn(dashboard.source, await dashboard.inbox.changes(), query.q ?? ""),
  }),
];
