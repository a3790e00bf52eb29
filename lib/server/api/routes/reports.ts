import { z } from "zod";
import { diffsOf } from "@/lib/analysis/review/diffs";
import type { Plan } from "@/lib/plan/types";
import type { FleetMonitor } from "../../dashboard/fleet-monitor";
import { Reports } from "../../dashboard/reports";
import {
  diffsRequest,
  diffsSchema,
  driftProgressSchema,
  holdsReportSchema,
  pendingReportSchema,
  pointsReportSchema,
} from "../../views/reports";
import { type Call, route } from "../route";

export function reportRoutes(monitor: FleetMonitor) {
  const reportsOf = ({ dashboard, visitor }: Call<unknown, unknown>) => new Reports(dashboard, monitor, visitor);
  return [
    route({
      method: "GET",
      path: "/reports/holds",
      summary: "Every pending deletion and upgrade, one for each cause, as `holdfast holds --all` lists them",
      answers: holdsReportSchema,
      answer: (call) => reportsOf(call).holds(),
    }),
    route({
      method: "GET",
      path: "/reports/pending",
      summary: "The plans for all that is pending, as `holdfast check` prints them. Answers 503 until they are made",
      answers: pendingReportSchema,
      answer: (call) => reportsOf(call).pending(),
    }),
    route({
      method: "POST",
      path: "/reports/diffs",
      summary: "Masked diffs for the plans of upgrades that are pending or were just tried. Forgotten plans get none",
      body: diffsRequest,
      answers: diffsSchema,
      answer({ dashboard, whole, visitor, body }) {
        const trying = whole.within(visitor, "deploy");
        const versionsOf = (key: string) => dashboard.partVersionsOf(key) ?? trying?.partVersionsOf(key);
        return { diffs: diffsOf(body.plans as Plan[], versionsOf) };
      },
    }),
    route({
      method: "POST",
      path: "/reports/drift",
      summary: "Checks every cluster again, and answers with what `holdfast drift` prints",
      body: z.strictObject({ since: z.number().optional().describe("That of an answer which had no report yet.") }),
      answers: driftProgressSchema,
      answer: (call) => reportsOf(call).drift(call.body.since),
    }),
    route({
      method: "GET",
      path: "/reports/recovery",
      summary: "The recovery points that have not ended, as `holdfast restore` lists them",
      answers: pointsReportSchema,
      answer: (call) => reportsOf(call).points(),
    }),
  ];
}
