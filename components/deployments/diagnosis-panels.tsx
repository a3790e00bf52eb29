import { CircleHelp } from "lucide-react";
import { Loading } from "@/components/ui/list/loading";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { Panel } from "@/components/ui/panel";
import { Strip } from "@/components/ui/strip";
import { capitalise, formatNumber, sentence } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { DeploymentDetail } from "@/lib/server/views/deployments";

type Diagnosis = NonNullable<DeploymentDetail["diagnosis"]>;

const PODS: Column<Diagnosis["pods"][number]>[] = [
  {
    heading: "Pod",
    className: "min-w-48 font-medium",
    cell: ({ name, namespace }) => <TwoLines below={namespace}>{name}</TwoLines>,
  },
  {
    heading: "Why",
    className: "w-2/3 wrap-anywhere",
    cell: ({ reason, message, lastWords }) => (
      <>
        <TwoLines below={message}>
          <span className="font-medium">{capitalise(reason)}</span>
        </TwoLines>
        {lastWords && <p className="mt-0.5 text-xs text-muted">The container wrote: {lastWords}</p>}
      </>
    ),
  },
  { heading: "Restarts", className: "tabular-nums", cell: ({ restarts }) => formatNumber(restarts) },
];

const EVENTS: Column<Diagnosis["events"][number]>[] = [
  { heading: "Reason", className: "font-medium", cell: ({ reason }) => reason },
  { heading: "Object", className: "min-w-48", cell: ({ object }) => object },
  { heading: "Message", className: "w-1/2 wrap-anywhere", cell: ({ message }) => message },
  { heading: "Times", className: "tabular-nums", cell: ({ count }) => formatNumber(count) },
  { heading: "Last seen", className: "text-muted", cell: ({ at }) => at && <Time at={at} /> },
];

const numbered = <Row,>(rows: Row[]) => rows.map((row, at) => ({ ...row, id: String(at) }));

const Unknown = ({ why }: { why?: string }) =>
  why && (
    <Strip tone="unknown" icon={CircleHelp} title="Unknown.">
      {sentence(why)}
    </Strip>
  );

export function DiagnosisPanels({ diagnosis, isReading, unread, objectCount }: DeploymentDetail) {
  if (!diagnosis)
    return (
      isReading && (
        <Panel title="Failing pods">
          <Loading what="its pods" />
        </Panel>
      )
    );
  const { pods, podCount, podsUnknown, events, eventsUnknown, readAt } = diagnosis;
  // Nothing of it has been installed.
  if (!objectCount && !pods.length && !events.length && (unread || !podsUnknown)) return null;
  const age = !unread && (
    <>
      {podCount > pods.length && `The first ${pods.length} of ${formatNumber(podCount)}. `}Read <Time at={readAt} />
    </>
  );
  return (
    <>
      <Panel title="Failing pods" aside={age}>
        <Unknown why={podsUnknown} />
        {pods.length > 0 && <PagedTable label="Failing pods" columns={PODS} rows={numbered(pods)} />}
        {!pods.length && !podsUnknown && <p className="px-4 py-3 text-muted">No pod of its objects is failing.</p>}
      </Panel>
      {(events.length > 0 || (eventsUnknown && !unread)) && (
        <Panel title="Warning events">
          <Unknown why={eventsUnknown} />
          {events.length > 0 && <PagedTable label="Warning events" columns={EVENTS} rows={numbered(events)} />}
        </Panel>
      )}
    </>
  );
}
