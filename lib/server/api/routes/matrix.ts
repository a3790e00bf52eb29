import { Readable } from "node:stream";
import { z } from "zod";
import { asCsv, asJson } from "../../dashboard/matrix/export";
import { MATRIX_FILTERS, matrixExportSchema, matrixSchema } from "../../views/matrix";
import { BUNDLE, CLUSTER, oneOf, text } from "../queries";
import { route } from "../route";

const SEARCH = z.object({
  q: text("Words that must all occur in a deployment's cluster, its labels, bundle, chart or images"),
  image: text("Words that must all occur in its images"),
  bundle: BUNDLE,
  cluster: CLUSTER,
  only: oneOf(MATRIX_FILTERS).describe("`odd` is any mark. `unknown` is where the chart or some images are not known"),
  group: text("The key of a cluster label"),
  like: text("A cluster's NAMESPACE/NAME: only the clusters that would be folded into its row"),
  columns: text("The page of bundles, from 1. A page has 60"),
});

const FORMATS = {
  json: { write: asJson, type: "application/json" },
  csv: { write: asCsv, type: "text/csv; charset=utf-8" },
};

export const MATRIX_ROUTES = [
  route({
    method: "GET",
    path: "/matrix",
    summary: "What runs where: the chart and images of each bundle on each cluster, odd ones first",
    query: SEARCH.extend({
      fold: oneOf(["true", "false"]).describe("Whether equal clusters share a row. By default, above 25 clusters"),
      page: text("From 1. A page has 25 rows, and one past the end gives the last"),
    }),
    answers: matrixSchema,
    answer: ({ dashboard, query }) => dashboard.matrix.page(query),
  }),
  route({
    method: "GET",
    path: "/matrix/export",
    summary: "Download what runs where, with a line for each deployment that matches, as JSON or CSV",
    query: SEARCH.extend({ format: z.enum(["json", "csv"]).default("json") }),
    mediaTypes: ["text/csv"],
    answers: matrixExportSchema,
    async answer({ dashboard, query }): Promise<Response> {
      const { write, type } = FORMATS[query.format];
      const lines = write(await dashboard.matrix.lines(query));
      const disposition = `attachment; filename="holdfast-matrix.${query.format}"`;
      return new Response(Readable.toWeb(Readable.from(lines, { objectMode: false })) as ReadableStream, {
        headers: { "content-type": type, "content-disposition": disposition, "cache-control": "no-store" },
      });
    },
  }),
];
