"use client";

import { Check, CircleHelp } from "lucide-react";
import { describeImpact } from "@/components/deletions/plan/impact";
import { useInbox } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import type { Empty } from "@/components/ui/list/list-view";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { ClusterLinks } from "@/components/ui/name-links";
import { Page } from "@/components/ui/page";
import { halfApprovedLook, RISK_LOOKS } from "@/components/ui/status/looks";
import { DELETION, UPGRADE } from "@/components/ui/status/subject";
import { count, sentence } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import { unique } from "@/lib/base/collections";
import type { InboxList, InboxRow } from "@/lib/server/views/inbox";
import { KINDS, STATE_LOOKS } from "./looks";

const FILTERS = [
  { param: "kind", label: "Kind", options: optionsOf(KINDS) },
  { param: "state", label: "State", options: optionsOf(STATE_LOOKS) },
  { param: "risk", label: "Risk", options: optionsOf(RISK_LOOKS) },
];

const COLUMNS: Column<InboxRow>[] = [
  {
    heading: "State",
    className: "w-px whitespace-nowrap",
    cell: ({ state, kind, approvals }) => (
      <TwoLines below={KINDS[kind].label}>
        <Badge {...(state === "half-approved" && approvals ? halfApprovedLook(approvals) : STATE_LOOKS[state])} />
      </TwoLines>
    ),
  },
  {
    heading: "What waits",
    className: "max-w-xl min-w-52",
    cell: ({ kind, subject, state, headline, cause }) => (
      <>
        <TwoLines below={cause}>
          <Link href={KINDS[kind].url(subject)} className="row-link">
            {headline}
          </Link>
        </TwoLines>
        {state === "not-held" && (
          <p className="text-xs font-medium text-danger">{(kind === "upgrade" ? UPGRADE : DELETION).notHeld}</p>
        )}
      </>
    ),
  },
  {
    heading: "Clusters",
    className: "min-w-32 sm:max-md:hidden",
    cell: (row) => <ClusterLinks names={row.clusters} total={row.clusterCount} />,
  },
  {
    heading: "At stake",
    className: "min-w-48",
    cell: ({ risk, impact, incomplete = false }) =>
      risk && (
        <TwoLines below={impact && describeImpact(impact, incomplete)}>
          <Badge {...RISK_LOOKS[risk]} />
        </TwoLines>
      ),
  },
  { heading: "Since", className: "text-muted max-md:hidden", cell: ({ since }) => since && <Time at={since} /> },
];

const emptinessOf = ({ isComplete }: InboxList): Empty =>
  isComplete
    ? { icon: Check, tone: "success", title: "Nothing waits for a decision" }
    : {
        icon: CircleHelp,
        tone: "unknown",
        title: "Nothing was found in what could be read",
        children: "That does not mean that nothing waits.",
      };

export function InboxScreen() {
  const { data } = useInbox();
  return (
    <Page title="Inbox" lead="All that waits for a decision, the worst first.">
      {data && !data.isComplete && <Gaps {...data} />}
      <SearchableList noun="waiting changes" url={urls.inbox} columns={COLUMNS} filters={FILTERS} empty={emptinessOf} />
    </Page>
  );
}

function Gaps({ unread, unreadClusters, problems }: InboxList) {
  const [first] = unread;
  return (
    <Callout role="status" tone="unknown" icon={CircleHelp} title="More may wait than is listed here">
      {first && (
        <p>
          {count(unreadClusters, "cluster")} could not be read in full:{" "}
          <ClusterLinks names={unique(unread.map(({ cluster }) => cluster))} total={unreadClusters} />.{" "}
          {unread.every(({ reason }) => reason === first.reason) && sentence(first.reason)}
        </p>
      )}
      {problems.map((problem) => (
        <p key={problem}>{sentence(problem)}</p>
      ))}
    </Callout>
  );
}
