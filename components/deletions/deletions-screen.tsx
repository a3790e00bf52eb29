"use client";

import { SearchableList } from "@/components/list/searchable-list";
import { urls } from "@/components/navigation/urls";
import { DELETION } from "@/components/status/subject";
import { Page } from "@/components/ui/page";
import { columnsOf, PENDING_FILTERS } from "./deletion-columns";

export function DeletionsScreen() {
  return (
    <Page title="Pending deletions" lead="One row for each cause, the most urgent first.">
      <SearchableList
        needsClusters
        noun="pending deletions"
        url={urls.deletions}
        columns={columnsOf(DELETION)}
        filters={PENDING_FILTERS}
        empty={{
          title: "Nothing is about to be deleted",
          children: "What Fleet attempts or a guard refuses appears here.",
        }}
      />
    </Page>
  );
}
