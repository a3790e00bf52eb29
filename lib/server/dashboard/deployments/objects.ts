import { groupBy } from "@/lib/base/collections";
import { type BundleDeployment, FLEET_LISTS, type ListedResource } from "@/lib/fleet/types";
import { OBJECT_STATES, type ObjectHealth } from "@/lib/server/views/deployments";
import { changeOf } from "./reasons";

const keyOf = ({ apiVersion, kind, namespace, name }: ListedResource) => [apiVersion, kind, namespace, name].join("/");

/** A whole deployment's objects, worst first. A message that `masked` lacks is left out. */
export function objectsOf(
  { status }: BundleDeployment,
  isCurrent: boolean,
  masked: ReadonlyMap<string, string> | undefined,
): ObjectHealth[] {
  const [unready, modified] = [status?.nonReadyStatus ?? [], status?.modifiedStatus ?? []];
  // An older agent cuts its lists too, and does not say so.
  const isCut = Math.max(unready.length, modified.length) >= FLEET_LISTS;
  const otherwise = isCut ? "unknown" : isCurrent ? "ready" : "was-ready";
  const reports: (ListedResource & Pick<ObjectHealth, "state" | "message">)[] = [
    ...unready.map((object) => ({
      ...object,
      state: "not-ready" as const,
      message: object.summary?.message?.flatMap((text) => masked?.get(text) ?? []).join(" ") || undefined,
    })),
    ...modified.map((object) => ({ ...object, state: changeOf(object) as ObjectHealth["state"] })),
    ...(status?.resources ?? []).map((object) => ({ ...object, state: otherwise as ObjectHealth["state"] })),
  ];
  return [...groupBy(reports, keyOf)]
    .map(([id, [{ kind = "", namespace, name = "", state, message }]]) => ({
      id,
      kind,
      namespace,
      name,
      state,
      message,
    }))
    .sort((a, b) => OBJECT_STATES.indexOf(a.state) - OBJECT_STATES.indexOf(b.state) || a.id.localeCompare(b.id));
}
