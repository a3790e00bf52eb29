"use client";

import { Check } from "lucide-react";
import { columnsOf } from "@/components/deletions/deletion-columns";
import { useInbox, useList } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { ListView } from "@/components/ui/list/list-view";
import { Table } from "@/components/ui/list/table";
import { Page } from "@/components/ui/page";
import { Panel } from "@/components/ui/panel";
import { DELETION } from "@/components/ui/status/subject";
import { count, formatNumber } from "@/components/ui/text/format";
import { needsDecision } from "@/lib/server/views/constants";
import type { DeletionSummary } from "@/lib/server/views/fleet";
import { DriftCard } from "./drift-card";
import { FleetHealth } from "./fleet-health";
import { MostUrgent } from "./most-urgent";
import { RecentHistory } from "./recent-history";
import { WaitingUpgrades } from "./waiting-upgrades";

const MOST_ROWS = 6;
const ALL_CLEAR = {
  icon: Check,
  tone: "success",
  title: "All clear",
  children: "Every cluster was read, no deletion is pending, and nothing waits for a decision.",
} as const;
const NO_DELETIONS = { title: "No deletion is pending" };

function Lead({ waiting }: { waiting?: number }) {
  if (!waiting) return "What needs you now.";
  return (
    <>
      What needs you now. The inbox has{" "}
      <Link className="link" href={urls.inbox()}>
        {count(waiting, "decision")} to make
      </Link>
      .
    </>
  );
}

export function OverviewScreen() {
  const query = useList<DeletionSummary>(urls.deletions());
  const rows = query.data?.rows ?? [];
  const upgrades = useList<DeletionSummary>(urls.upgrades());
  const inbox = useInbox();
  const isClear = !inbox.isError && inbox.data?.isComplete && inbox.data.total === 0;
  const urgent = rows.find(({ state }) => needsDecision(state));
  const rest = rows.filter((row) => row !== urgent).slice(0, MOST_ROWS);
  const title = urgent ? "Other pending deletions" : "Pending deletions";
  const all = rows.length > 0 && (
    <Link className="link" href={urls.deletions()}>
      See all {formatNumber(query.data?.total ?? 0)}
    </Link>
  );
  return (
    <Page title="Overview" lead={<Lead waiting={inbox.data?.total} />}>
      {urgent && <MostUrgent deletion={urgent} />}
      <WaitingUpgrades query={upgrades} />
      {(!urgent || rest.length > 0 || query.isError) && (
        <Panel title={title} aside={all}>
          <ListView needsClusters noun="pending deletions" query={query} empty={isClear ? ALL_CLEAR : NO_DELETIONS}>
            {() => <Table label={title} columns={columnsOf(DELETION)} rows={rest} />}
          </ListView>
        </Panel>
      )}
      <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[2fr_3fr]">
        <FleetHealth />
        <div className="min-w-0 space-y-4">
          <DriftCard />
          <RecentHistory />
        </div>
      </div>
    </Page>
  );
}
