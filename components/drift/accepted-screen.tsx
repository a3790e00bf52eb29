"use client";

import { urls } from "@/components/shell/navigation/urls";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { userName } from "@/components/ui/text/format";
import { Clock } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { AcceptedRow } from "@/lib/server/views/drift";
import { DRIFT_COLUMNS } from "./drift-columns";
import { DriftFrame } from "./drift-frame";
import { SCOPE } from "./drift-screen";

const COLUMNS: Column<AcceptedRow>[] = [
  ...DRIFT_COLUMNS.filter(({ heading }) => heading !== "Changed by"),
  {
    heading: "Accepted",
    className: "max-w-md min-w-52 space-y-1.5 wrap-anywhere",
    cell: ({ acceptances }) =>
      acceptances.map(({ id, by, reason, until }) => (
        <div key={id}>
          <TwoLines
            below={
              <>
                By {userName(by)}, until <Clock at={until} />
              </>
            }
          >
            <span className="line-clamp-3">{reason}</span>
          </TwoLines>
        </div>
      )),
  },
];

const EMPTY = {
  title: "No accepted drift",
  children: "To live with a change for a while, open it under Drift and choose Accept.",
};

export function AcceptedScreen() {
  return (
    <DriftFrame lead="These still differ from what Fleet deployed. Each returns to the list when its time is up, or when it changes again.">
      <SearchableList
        noun="accepted objects"
        url={urls.acceptedDrift}
        columns={COLUMNS}
        filters={SCOPE}
        empty={EMPTY}
      />
    </DriftFrame>
  );
}
