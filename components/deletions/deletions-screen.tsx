"use client";

import { optionsOf } from "@/components/list/options";
import { SearchableList } from "@/components/list/searchable-list";
import { urls } from "@/components/navigation/urls";
import { DELETION_LOOKS, RISK_LOOKS } from "@/components/status/looks";
import { Page } from "@/components/ui/page";
import { DELETION_COLUMNS } from "./deletion-columns";

const FILTERS = [
  { param: "state", label: "State", options: optionsOf(DELETION_LOOKS) },
  { param: "risk", label: "Risk", options: optionsOf(RISK_LOOKS) },
];

export function DeletionsScreen() {
  return (
    <Page title="Pending deletions" lead="One row for each cause, the most urgent first.">
      <SearchableList
        needsClusters
        noun="pending deletions"
        url={urls.deletions}
        columns={DELETION_COLUMNS}
        filters={FILTERS}
        empty={{ title: "Nothing is about to be deleted", children: "Uninstalls that Fleet attempts appear here." }}
      />
    </Page>
  );
}
