import { Check, CircleHelp, FileDiff } from "lucide-react";
import { Callout } from "@/components/ui/callout";
import { countOf } from "@/components/ui/diff/verdicts";
import { count } from "@/components/ui/text/format";
import { present } from "@/lib/base/collections";
import type { Comparison } from "@/lib/drift/types";

function lookOf(changes: number, unknown: number) {
  if (changes > 0) return { tone: "warning", icon: FileDiff, title: count(changes, "change") } as const;
  if (unknown > 0)
    return { tone: "unknown", icon: CircleHelp, title: "It is unknown whether anything changed" } as const;
  return { tone: "success", icon: Check, title: "No change" } as const;
}

export function ValuesVerdict({ comparison }: { comparison: Comparison }) {
  const { unknown = 0, injected = 0, equivalent = 0 } = comparison.counts;
  const uncounted = present([
    unknown && `${count(unknown, "difference")} of unknown effect`,
    injected && `${count(injected, "key")} that Rancher injects`,
    equivalent && `${count(equivalent, "difference")} with the same meaning`,
  ]);
  return (
    <Callout role="status" {...lookOf(countOf(comparison, ["drift", "added"]), unknown)}>
      <p>
        Values are compared as Helm reads them, so comments and the order of keys do not count. Quotes count only where
        they change the type, as between the number 14 and the text "14".
        {uncounted.length > 0 && ` Set apart: ${uncounted.join(", ")}.`}
      </p>
    </Callout>
  );
}
