import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useDrift } from "@/components/shell/api/drift-queries";
import { urls } from "@/components/shell/navigation/urls";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { sum } from "@/lib/base/collections";
import { CoveragePanel } from "./coverage-panel";
import { REAL_DRIFT_STATES } from "./looks";

/** What the lists of drift have in common. */
export function DriftFrame({ lead, children }: { lead: string; children: ReactNode }) {
  const { data, isError } = useDrift();
  const params = useSearchParams();
  // A bundle that Fleet calls Modified may be on either list, so its filter goes along.
  const scope = { bundle: params.get("bundle"), cluster: params.get("cluster") };
  const tabs = [
    {
      label: "Drift",
      href: urls.drift(scope),
      count: data && sum(REAL_DRIFT_STATES.map((state) => data.counts[state])),
    },
    { label: "Accepted", href: urls.acceptedDrift(scope), count: data?.accepted },
    { label: "Fleet's false alarms", href: urls.falseAlarms(scope), count: data?.counts["false-alarm"] },
    { label: "Ignore rules", href: urls.ignoreRules({ bundle: scope.bundle }), count: data?.ruleProblems },
  ];
  return (
    <Page title="Drift" lead={lead}>
      <CoveragePanel coverage={data?.coverage} failed={isError} />
      <Tabs label="Views of drift" tabs={tabs} />
      {children}
    </Page>
  );
}
