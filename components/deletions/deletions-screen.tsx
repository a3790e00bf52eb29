"use client";

import { urls } from "@/components/shell/navigation/urls";
import { SearchableList } from "@/components/ui/list/searchable-list";
import { Page } from "@/components/ui/page";
import { DELETION } from "@/components/ui/status/subject";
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
          children: "Deletions that Fleet attempts, or that a guard refuses, appear here.",
        }}
      />
    </Page>
  );
}
