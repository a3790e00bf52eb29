import { useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Pager } from "@/components/ui/list/pager";
import { Table } from "@/components/ui/list/table";
import type { Column } from "@/components/ui/list/types";
import { ClusterLink, ReleaseLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { historyLook } from "@/components/ui/status/looks";
import { clusterName, sentence, userName } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { Receipt, ReceiptItem } from "@/lib/server/views/receipts";
import { RECEIPT_LOOKS } from "./looks";
import { ObjectsNow } from "./objects-now";
import type { ReceiptQuery } from "./queries";

function Events({ events, message }: ReceiptItem) {
  return (
    <div className="space-y-0.5 wrap-anywhere">
      <ol className="space-y-0.5">
        {events.map((event) => (
          <li key={`${event.at} ${event.kind}`}>
            <span className="font-medium">{historyLook(event).label}</span>
            <span className="text-muted">
              {event.by && <span title={event.by}> by {userName(event.by)}</span>} <Time at={event.at} />:
            </span>{" "}
            {event.by ? `“${event.text}”` : sentence(event.text)}
          </li>
        ))}
      </ol>
      {message && <p className="font-medium">{sentence(message)}</p>}
    </div>
  );
}

const columnsOf = (open: string | undefined, onOpen: (id: string) => void): Column<ReceiptItem>[] => [
  { heading: "State", className: "w-px", cell: ({ state }) => <Badge {...RECEIPT_LOOKS[state]} /> },
  {
    heading: "Release",
    className: "min-w-40 font-medium wrap-anywhere",
    cell: ({ title, cluster }) => (
      <TwoLines below={<ClusterLink id={cluster} />}>
        <ReleaseLink name={title} cluster={cluster} />
      </TwoLines>
    ),
  },
  { heading: "What happened", className: "w-3/5 min-w-64", cell: (item) => <Events {...item} /> },
  {
    heading: "Objects",
    className: "w-px whitespace-nowrap",
    cell: ({ id, title, cluster }) => (
      <button
        type="button"
        className="link min-h-6 aria-pressed:text-muted aria-pressed:no-underline"
        aria-pressed={id === open}
        aria-label={`Show the objects of ${title} on ${clusterName(cluster)}`}
        onClick={() => onOpen(id)}
      >
        {id === open ? "Below" : "Show"}
      </button>
    ),
  },
];

/** The others have changed nothing, so their cluster is read only on request. */
const hasObjectsToFollow = ({ state }: ReceiptItem) => !["blocked", "held", "deferred", "withdrawn"].includes(state);

export function ReceiptPanels({ receipt, query }: { receipt: Receipt; query: ReceiptQuery }) {
  const [chosen, choose] = useState<string>();
  const { params, setParams } = query;
  const { items } = receipt;
  const open = items.rows.find(({ id }) => id === chosen) ?? items.rows.find(hasObjectsToFollow);
  const search = items.total > items.pageSize && (
    <input
      type="search"
      aria-label="Search the receipt"
      placeholder="Release, cluster or state"
      className="control text-ink"
      value={params.q}
      onChange={({ target }) => setParams({ q: target.value, page: 1 })}
    />
  );
  return (
    <>
      <Panel title="Receipt" aside={search}>
        <Table label="Outcomes" columns={columnsOf(open?.id, choose)} rows={items.rows} />
        {items.matched === 0 && <p className="border-t px-4 py-3 text-muted">Nothing matches.</p>}
        <Pager label="Outcomes" list={items} onPage={(page) => setParams({ ...params, page })} />
      </Panel>
      {open && <ObjectsNow key={open.id} receipt={receipt.id} item={open} />}
    </>
  );
}
