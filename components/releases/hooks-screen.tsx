"use client";

import { Anchor } from "lucide-react";
import { useQueryState } from "nuqs";
import { qualifiedName } from "@/components/deletions/plan/effects";
import { useHooks } from "@/components/shell/api/drift-queries";
import { Badge } from "@/components/ui/badge";
import { ComparisonView } from "@/components/ui/diff/comparison-view";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { Panel } from "@/components/ui/panel";
import { Placeholder } from "@/components/ui/placeholder";
import { RadioLabel } from "@/components/ui/radio-label";
import { Time } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { ReleaseDetail, ReleaseHooks } from "@/lib/server/views/releases";
import { HOOK_CHANGE_LOOKS, type HookRow, statusLook } from "./looks";
import { ReleaseFrame } from "./release-frame";
import { RevisionSelect, useRevisions } from "./revisions";

const WHAT = "the hooks";
const nameOf = (hook: HookRow) => `${hook.kind} ${qualifiedName(hook)}`;

const FACT_COLUMNS: Column<HookRow>[] = [
  { heading: "Events", cell: (hook) => hook.events.join(", ") },
  { heading: "Weight", className: "tabular-nums", cell: (hook) => hook.weight },
  { heading: "Delete policies", cell: (hook) => hook.deletePolicies.join(", ") },
  { heading: "Afterwards", cell: (hook) => (hook.stays ? "Stays" : "Is deleted") },
  {
    heading: "Last run",
    cell: ({ lastRun }) =>
      lastRun ? (
        <TwoLines below={lastRun.at && <Time at={lastRun.at} />}>
          <Badge {...statusLook(lastRun.phase)} />
        </TwoLines>
      ) : (
        <span className="text-muted">Not run</span>
      ),
  },
];

export const HooksScreen = () => <ReleaseFrame>{(release) => <Hooks release={release} />}</ReleaseFrame>;

function Hooks({ release }: { release: ReleaseDetail }) {
  const { shown, other } = useRevisions(release);
  const { data, error, refetch } = useHooks({ id: release.id, revision: shown.value, from: other.value });
  return (
    <>
      <div className="flex flex-wrap items-end gap-3">
        <RevisionSelect {...shown} />
        <RevisionSelect {...other} label="Compare with revision" />
      </div>
      {error && <Failed what={WHAT} message={error.message} onRetry={refetch} />}
      {!error && (data ? <HookList {...data} /> : <Loading what={WHAT} />)}
    </>
  );
}

function HookList({ revision, from, hooks }: ReleaseHooks) {
  const [asked, choose] = useQueryState("hook");
  const chosen =
    hooks.find(({ key }) => key === asked) ?? hooks.find(({ change }) => change !== "unchanged") ?? hooks[0];
  if (!chosen) {
    return (
      <div className="card">
        <Placeholder icon={Anchor} title={`Revision ${revision} has no hooks`} />
      </div>
    );
  }
  const change: Column<HookRow> = {
    heading: `Since revision ${from}`,
    className: "w-px",
    cell: (hook) => <Badge {...HOOK_CHANGE_LOOKS[hook.change]} />,
  };
  const name: Column<HookRow> = {
    heading: "Hook",
    cell: (hook) => (
      <RadioLabel name="hook" checked={hook.key === chosen.key} onChoose={() => choose(hook.key)}>
        {nameOf(hook)}
      </RadioLabel>
    ),
  };
  const columns = from ? [change, name, ...FACT_COLUMNS] : [name, ...FACT_COLUMNS];
  return (
    <>
      <Panel
        title="Hooks"
        aside={`In the order that Helm runs them${from ? "" : ". There is no earlier revision to compare with"}`}
      >
        <PagedTable label="Hooks" columns={columns} rows={hooks.map((hook) => ({ ...hook, id: hook.key }))} />
      </Panel>
      <h2 className="text-base font-semibold wrap-anywhere">{nameOf(chosen)}</h2>
      <ComparisonView comparison={chosen.comparison} sides={[`Revision ${from ?? revision}`, `Revision ${revision}`]} />
    </>
  );
}
