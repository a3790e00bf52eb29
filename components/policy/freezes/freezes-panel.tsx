import { CalendarClock, Snowflake } from "lucide-react";
import { useId, useState } from "react";
import { get, polled, useSession, useStatus, useSteadyQuery } from "@/components/shell/api/queries";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { Panel } from "@/components/ui/panel";
import { userName } from "@/components/ui/text/format";
import { Clock } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { Freezes, FreezeView } from "@/lib/server/views/timing";
import { EndDialog, FREEZES_URL, FreezeDialog } from "./freeze-dialogs";

const WHAT = "the freezes";
/** A freeze begins and ends with no change to any object. */
const POLL_MS = 15_000;

const IN_FORCE = { label: "In force", tone: "info", icon: Snowflake } as const;
const NEXT = { label: "Next", tone: "neutral", icon: CalendarClock } as const;

/** The workspaces where the visitor has a permission, and why there may be none. */
function useWorkspacesWith(permission: "decide" | "break-freeze") {
  const status = useStatus().data;
  const all = useSession().data?.workspaces ?? [];
  const [readOnly] = [
    status?.mode === "snapshot" && "A snapshot is read-only.",
    status?.gate.state === "absent" && "The gate is not installed, so nothing can be frozen.",
  ].filter(Boolean);
  const names = all.filter(({ permissions }) => permissions.includes(permission)).map(({ name }) => name);
  return { names: readOnly ? [] : names, readOnly };
}

function End({ freeze, onEnd }: { freeze: FreezeView; onEnd: () => void }) {
  const hint = useId();
  const { names, readOnly } = useWorkspacesWith("break-freeze");
  if (freeze.name) return <span className="text-xs text-muted">Edit the policy to change it.</span>;
  const mayEnd = names.includes(freeze.workspace);
  return (
    <>
      <Button disabled={!mayEnd} aria-describedby={hint} onClick={onEnd}>
        End…<span className="sr-only"> the freeze of {freeze.covers}</span>
      </Button>
      <p id={hint} className="text-xs text-muted">
        {!mayEnd && (readOnly || "You lack the permission to break a freeze here.")}
      </p>
    </>
  );
}

const columnsOf = (onEnd: (freeze: FreezeView) => void): Column<FreezeView>[] => [
  { heading: "State", className: "w-px", cell: ({ isInForce }) => <Badge {...(isInForce ? IN_FORCE : NEXT)} /> },
  {
    heading: "Freeze",
    className: "w-1/3 min-w-48 font-medium wrap-anywhere",
    cell: ({ name, by, reason }) => (
      <TwoLines below={by ? `Declared by ${userName(by)}` : "In the policy"}>{name ?? reason}</TwoLines>
    ),
  },
  {
    heading: "Covers",
    className: "min-w-40 wrap-anywhere",
    cell: ({ covers, workspace }) => <TwoLines below={workspace}>{covers}</TwoLines>,
  },
  { heading: "From", cell: ({ from }) => <Clock at={from} /> },
  { heading: "Until", cell: ({ until }) => <Clock at={until} /> },
  { heading: "End early", cell: (freeze) => <End freeze={freeze} onEnd={() => onEnd(freeze)} /> },
];

/** Of every workspace. `workspace` is the one that a new freeze starts with. */
export function FreezesPanel({ workspace }: { workspace: string }) {
  const { data, error, refetch } = useSteadyQuery({ ...get<Freezes>(FREEZES_URL), ...polled(POLL_MS) });
  const { names, readOnly } = useWorkspacesWith("decide");
  const [isFreezing, setFreezing] = useState(false);
  const [ending, setEnding] = useState<FreezeView>();
  const hint = useId();
  const freezes = error ? undefined : data?.freezes;
  return (
    <Panel title="Freezes" aside={`Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}`}>
      {!freezes && (error ? <Failed what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />)}
      {freezes && freezes.length > 0 && (
        <div className="border-b">
          <PagedTable label="Freezes" columns={columnsOf(setEnding)} rows={freezes} />
        </div>
      )}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5">
        <Button disabled={names.length === 0} aria-describedby={hint} onClick={() => setFreezing(true)}>
          <Snowflake /> Freeze now…
        </Button>
        <p id={hint} className="text-muted">
          {freezes?.length === 0 && "No freeze is in force or planned. "}
          {names.length > 0
            ? "To plan a freeze or repeat one, add it under freezes in the policy."
            : readOnly || "To freeze, you need the permission to decide."}
        </p>
      </div>
      {isFreezing && (
        <FreezeDialog
          workspaces={names.toSorted((a, b) => Number(b === workspace) - Number(a === workspace))}
          onClose={() => setFreezing(false)}
        />
      )}
      {ending && <EndDialog freeze={ending} onClose={() => setEnding(undefined)} />}
    </Panel>
  );
}
