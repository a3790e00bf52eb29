import { z } from "zod";

/** The JSON of the search that Ctrl-K opens. */

export const SEARCH_KINDS = ["cluster", "bundle", "hold", "release", "deployment"] as const;
export type SearchKind = (typeof SEARCH_KINDS)[number];

export const searchHitSchema = z.object({
  kind: z.enum(["cluster", "bundle", "deletion", "upgrade", "review", "release", "deployment"]),
  id: z.string().describe("As its own route takes it. For a deployment, its bundle's."),
  name: z.string(),
  cluster: z.string().optional().describe("Of a release or a deployment."),
  detail: z.string().optional().describe("What tells it from others of that name."),
});
export type SearchHit = z.infer<typeof searchHitSchema>;

/** GET /api/search?q= */
export const searchResultsSchema = z.object({
  groups: z
    .array(
      z.object({
        kind: z.enum(SEARCH_KINDS).describe("A `deployment` stands for a release on a cluster that cannot be read."),
        hits: z.array(searchHitSchema).describe("The best six."),
        matched: z.number(),
      }),
    )
    .describe("The group with the best match comes first. One with no match is left out."),
});
export type SearchResults = z.infer<typeof searchResultsSchema>;
