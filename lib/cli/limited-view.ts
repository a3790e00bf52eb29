import type { SessionView } from "@/lib/server/views/access";
import type { ApiClient } from "./api-client";
import { print, printJson } from "./run";

/** A token may view only some workspaces, and what it is told must not read as true of the whole fleet. */

/** Absent when it may view them all. */
export async function workspacesSeenBy(api: ApiClient | undefined) {
  const session = await api?.get<SessionView>("/session");
  return session && !session.seesAll ? session.workspaces.map(({ name }) => name) : undefined;
}

export const limitNotes = (workspaces: string[] | undefined) =>
  workspaces
    ? [`This covers only what the token may view: ${workspaces.join(", ")}. Other workspaces are left out.`]
    : [];

export function printReport(report: object, text: string, output: { json?: boolean; workspaces?: string[] }) {
  const { json, workspaces } = output;
  if (json) printJson({ ...report, workspaces });
  else print([text, ...limitNotes(workspaces)].join("\n\n"));
}

export const withLimits = <Report extends { notes?: string[] }>(report: Report, workspaces: string[] | undefined) =>
  workspaces ? { ...report, notes: [...(report.notes ?? []), ...limitNotes(workspaces)], workspaces } : report;
