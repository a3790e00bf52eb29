"use client";

import { useList } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { ListView } from "@/components/ui/list/list-view";
import { Pager } from "@/components/ui/list/pager";
import { Toolbar } from "@/components/ui/list/toolbar";
import type { Filter } from "@/components/ui/list/types";
import { useListParams } from "@/components/ui/list/use-list-params";
import type { UnfinishedRow } from "@/lib/server/views/guard";
import { GuardFrame } from "./guard-frame";
import { UnfinishedRelease } from "./unfinished-release";

const NOUN = "unfinished uninstalls";
const NO_FILTERS: Filter[] = [];

export function UnfinishedScreen() {
  const params = useListParams(NO_FILTERS);
  const query = useList<UnfinishedRow>(urls.unfinished({ ...params.values, page: params.page }));
  return (
    <GuardFrame lead="Releases that Helm began to uninstall, and could not finish.">
      <div className="card overflow-hidden">
        <Toolbar noun={NOUN} filters={NO_FILTERS} params={params} />
        <ListView
          needsClusters
          noun={NOUN}
          query={query}
          onClear={params.clear}
          empty={{ title: "No uninstall is half finished" }}
        >
          {(list) => (
            <>
              <ul className="divide-y">
                {list.rows.map((row) => (
                  <UnfinishedRelease key={row.id} row={row} />
                ))}
              </ul>
              <Pager label="Unfinished uninstalls" list={list} onPage={params.setPage} />
            </>
          )}
        </ListView>
      </div>
    </GuardFrame>
  );
}
