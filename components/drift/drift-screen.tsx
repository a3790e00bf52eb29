"use client";

import { type Params, urls } from "@/components/shell/navigation/urls";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { DriftList } from "@/lib/server/views/drift";
import { emptinessOf } from "./coverage";
import { DRIFT_COLUMNS, FALSE_ALARM_COLUMNS } from "./drift-columns";
import { DriftFrame } from "./drift-frame";
import { REAL_DRIFT_LOOKS } from "./looks";

export const SCOPE = [
  { param: "bundle", label: "Bundle" },
  { param: "cluster", label: "Cluster" },
];
const FILTERS = [{ param: "state", label: "State", options: optionsOf(REAL_DRIFT_LOOKS) }, ...SCOPE];

export function DriftScreen() {
  return (
    <DriftFrame lead="What differs from what Fleet deployed. The same change on many clusters is one row.">
      <SearchableList
        noun="drifted objects"
        url={urls.drift}
        columns={DRIFT_COLUMNS}
        filters={FILTERS}
        empty={({ coverage, accepted }: DriftList) => emptinessOf(accepted ? "unaccepted drift" : "drift", coverage)}
      />
    </DriftFrame>
  );
}

const falseAlarms = (params: Params) => urls.drift({ ...params, state: "false-alarm" });

export function FalseAlarmsScreen() {
  return (
    <DriftFrame lead="Fleet reports these, but nothing really changed. Open one to see how to quiet it.">
      <SearchableList
        noun="false alarms"
        url={falseAlarms}
        columns={FALSE_ALARM_COLUMNS}
        filters={SCOPE}
        empty={({ coverage }: DriftList) => emptinessOf("false alarms", coverage)}
      />
    </DriftFrame>
  );
}
