import type { AcceptedObject } from "@/lib/analysis/drift-scan/report";
import { groupBy, someOf } from "@/lib/base/collections";
import { addressText } from "@/lib/kube/object";

const headingOf = (one: AcceptedObject) =>
  `  ${one.owner ? "not owned" : one.state} ${one.kind} ${addressText(one)}, of ${one.bundle}`;

const noteOf = ({ acceptance: { by, until, reason } }: AcceptedObject) =>
  `    Accepted by ${by} until ${until}: ${reason.replace(/[\s\p{Cc}]+/gu, " ")}`;

/** The paragraph that follows the verdict of `holdfast drift`, if there is accepted drift. */
export function acceptedText(accepted: AcceptedObject[]): string[] {
  const entries = [...groupBy(accepted, (one) => headingOf(one) + noteOf(one)).values()].flatMap((group) => [
    `${headingOf(group[0])}, on ${someOf(group.map(({ cluster }) => cluster))}`,
    noteOf(group[0]),
  ]);
  return entries.length ? [["Not counted, because it is accepted:", ...entries].join("\n")] : [];
}
