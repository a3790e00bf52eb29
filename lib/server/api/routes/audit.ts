import { Readable } from "node:stream";
import { z } from "zod";
import { matches } from "@/lib/base/collections";
import type { KubeClient } from "@/lib/kube/client";
import { type Plan, RISKS } from "@/lib/plan/types";
import { recordOf } from "@/lib/reporting/audit/entries";
import { AUDIT_SUBJECTS } from "@/lib/reporting/audit/types";
import { maySee } from "@/lib/reporting/audit/workspaces";
import { asCsv, asJson } from "@/lib/server/dashboard/audit/export";
import { AuditReader, type Listed } from "@/lib/server/dashboard/audit/reader";
import { workspacesOfItem } from "@/lib/server/dashboard/concerns";
import { listOf } from "@/lib/server/dashboard/list";
import { HttpError } from "@/lib/server/http-error";
import type { AuditDetail, AuditList } from "@/lib/server/views/audit";
import { auditDetailSchema, auditExportSchema, auditListSchema } from "../../views/audit";
import { listQuery } from "../queries";
import { type Call, type Route, route } from "../route";

const readers = new WeakMap<KubeClient, AuditReader>();

/** A snapshot has no audit log. */
export function readerOf({ dashboard }: Call<unknown, unknown>) {
  const client = dashboard.setup.live?.source.client;
  if (client && !readers.has(client)) readers.set(client, new AuditReader(client));
  return client && readers.get(client);
}

const FILTERS = {
  kind: z.string().max(32).optional().describe("The event, such as held, approved, passed or policy-changed"),
  about: z.enum(AUDIT_SUBJECTS).optional().describe("What the event is about"),
  risk: z.enum(RISKS).optional().describe("The worst risk of its plans"),
  from: z.iso.date().optional().describe("The first day, in UTC"),
  to: z.iso.date().optional().describe("The last day, in UTC"),
};
const LIST_QUERY = listQuery(FILTERS);

const wordsOf = ({ id, kind, by, why, cause, releases, clusters, workspaces, more }: Listed) =>
  [id, kind, by, why, cause, releases, clusters, workspaces, more].flat();

async function search(call: Call<Omit<z.infer<typeof LIST_QUERY>, "page">, unknown>) {
  const { q, from = "", to = "9999", ...exact } = call.query;
  const all = (await readerOf(call)?.rows(call.visitor)) ?? [];
  const matching = all.filter(
    (row) =>
      (["kind", "about", "risk"] as const).every((field) => !exact[field] || row[field] === exact[field]) &&
      row.at >= from &&
      row.at.slice(0, 10) <= to &&
      (!q || matches(q, ...wordsOf(row))),
  );
  return { total: all.length, matching };
}

/** A plan on the management cluster can name the objects of other workspaces. */
export const mayRead =
  ({ dashboard, visitor }: Call<unknown, unknown>) =>
  (plan: Plan) => {
    const item = { id: "", cause: plan.cause, uninstalls: [], plans: [plan] };
    return maySee(visitor, workspacesOfItem(dashboard.setup.source.fleet(), item));
  };

async function* recordsOf(call: Call<unknown, unknown>, rows: Listed[], withPlans: boolean) {
  const reader = readerOf(call);
  for (const row of rows) {
    const entry = await reader?.entry(row);
    if (reader && entry) yield withPlans ? await reader.detail(entry, mayRead(call)) : recordOf(entry);
  }
}

const FORMATS = {
  json: { write: asJson, type: "application/json" },
  csv: { write: asCsv, type: "text/csv; charset=utf-8" },
};

export const AUDIT_ROUTES: Route[] = [
  route({
    method: "GET",
    path: "/history/audit",
    summary: "Search the audit log, newest first",
    query: LIST_QUERY,
    answers: auditListSchema,
    async answer(call): Promise<AuditList> {
      const { total, matching } = await search(call);
      const list = listOf(matching, new URLSearchParams({ page: call.query.page ?? "" }), {
        words: () => [],
        filters: [],
      });
      return {
        ...list,
        total,
        rows: list.rows.map(({ sequence: _, more: __, episodes: ___, itemCount: ____, ...row }) => row),
      };
    },
  }),
  route({
    method: "GET",
    path: "/history/audit/export",
    summary: "Download all the entries that match, as JSON or CSV",
    query: LIST_QUERY.omit({ page: true }).extend({
      format: z.enum(["json", "csv"]).default("json").describe("CSV has a line for each release and cluster"),
      plans: z.enum(["true", "false"]).default("true").describe("Whether JSON has each entry's plans"),
    }),
    mediaTypes: ["text/csv"],
    answers: auditExportSchema,
    async answer(call): Promise<Response> {
      const { format, plans } = call.query;
      const { write, type } = FORMATS[format];
      const records = recordsOf(call, (await search(call)).matching, format === "json" && plans === "true");
      const body = Readable.toWeb(Readable.from(write(records), { objectMode: false })) as ReadableStream;
      const disposition = `attachment; filename="holdfast-audit.${format}"`;
      return new Response(body, {
        headers: { "content-type": type, "content-disposition": disposition, "cache-control": "no-store" },
      });
    },
  }),
  route({
    method: "GET",
    path: "/history/audit/{id}",
    summary: "One entry of the audit log, with its plans",
    query: z.object({ cluster: z.string().max(320).optional().describe("Only the plans for this NAMESPACE/NAME") }),
    answers: auditDetailSchema,
    async answer(call): Promise<AuditDetail> {
      const reader = readerOf(call);
      const row = (await reader?.rows(call.visitor))?.find(({ id }) => id === call.id);
      const entry = row && (await reader?.entry(row));
      if (!reader || !entry) throw new HttpError(404, "There is no such entry. It may be past the retention.");
      return reader.detail(entry, mayRead(call), call.query.cluster);
    },
  }),
];
