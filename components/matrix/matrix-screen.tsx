"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleHelp, Download } from "lucide-react";
import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ComponentProps } from "react";
import { get } from "@/components/shell/api/queries";
import { apiUrl, urls, withParams } from "@/components/shell/navigation/urls";
import { buttonClass } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { ListView } from "@/components/ui/list/list-view";
import { optionsOf } from "@/components/ui/list/options";
import { Pager } from "@/components/ui/list/pager";
import { Toolbar } from "@/components/ui/list/toolbar";
import type { Filter } from "@/components/ui/list/types";
import { useListParams } from "@/components/ui/list/use-list-params";
import { Page } from "@/components/ui/page";
import { Segments } from "@/components/ui/segments";
import { Strip } from "@/components/ui/strip";
import { count, formatNumber } from "@/components/ui/text/format";
import type { Matrix } from "@/lib/server/views/matrix";
import { Grid } from "./grid";
import { MARK_LOOKS } from "./looks";

/** No event tells of a render that has ended, since every open page would then ask again. */
const POLL_MS = 1_500;
/** So many clusters fit side by side. */
const FEW_CLUSTERS = 6;

const FILTERS: Filter[] = [
  {
    param: "only",
    label: "State",
    options: [
      { value: "odd", label: "Odd ones out" },
      ...optionsOf(MARK_LOOKS),
      { value: "unknown", label: "Unknown" },
    ],
  },
  { param: "image", label: "Image" },
  { param: "bundle", label: "Bundle" },
  { param: "cluster", label: "Cluster" },
  { param: "like", label: "The same as" },
];

const DOWN = [
  { value: "bundles", label: "Bundles as rows" },
  { value: "clusters", label: "Clusters as rows" },
] as const;

/** These arrange the table, so clearing the search leaves them. */
const LAYOUT = {
  group: parseAsString.withDefault(""),
  fold: parseAsStringLiteral(["true", "false"]),
  columns: parseAsInteger,
  down: parseAsStringLiteral(DOWN.map(({ value }) => value)),
};

function Uncovered({ matrix: { unknown, pending }, url }: { matrix: Matrix; url: string }) {
  if (!unknown) return null;
  return (
    <Strip tone="unknown" icon={CircleHelp} title="Partial.">
      Not all images are known of{" "}
      <Link className="link" href={url}>
        {count(unknown, "deployment")}
      </Link>
      , so a search by image does not cover {unknown === 1 ? "it" : "them"}.
      {pending > 0 && ` Holdfast is still reading or rendering ${formatNumber(pending)}.`}
    </Strip>
  );
}

export function MatrixScreen() {
  const params = useListParams(FILTERS);
  const [{ down: chosen, ...layout }, setLayout] = useQueryStates(LAYOUT);
  const asked = { ...params.values, ...layout };
  const query = useQuery({
    ...get<Matrix>(urls.matrix({ ...asked, page: params.page })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.isPending ? POLL_MS : false),
  });
  const matrix = query.data;
  const down = chosen ?? (matrix && matrix.total > FEW_CLUSTERS ? "clusters" : "bundles");
  const rearrange = (change: Partial<typeof layout>) => {
    setLayout(change);
    params.setPage(1);
  };
  const { q, image, bundle, cluster, like } = params.values;
  const labels = [...new Set([...(matrix?.labels ?? []), layout.group])].filter(Boolean);

  return (
    <Page title="What runs where" lead="The chart and images that each cluster has deployed, with the odd ones first.">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <label className="flex min-w-0 items-center gap-2">
          <span className="caption whitespace-nowrap">Group by label</span>
          <select
            className="control max-w-56"
            value={layout.group}
            onChange={(event) => rearrange({ group: event.target.value })}
          >
            <option value="">None</option>
            {labels.map((label) => (
              <option key={label}>{label}</option>
            ))}
          </select>
        </label>
        <label className="flex items-center gap-2">
          <input
            type="checkbox"
            className="switch"
            disabled={Boolean(like)}
            checked={!like && (layout.fold ? layout.fold === "true" : Boolean(matrix?.isFolded))}
            onChange={(event) => rearrange({ fold: event.target.checked ? "true" : "false" })}
          />
          Fold equal clusters
        </label>
        <Segments label="Layout" options={[...DOWN]} value={down} onChange={(value) => setLayout({ down: value })} />
        <div className="flex gap-2 sm:ml-auto">
          {["csv", "json"].map((format) => (
            <a
              key={format}
              download
              className={buttonClass("secondary")}
              href={apiUrl(withParams("/matrix/export", { ...asked, fold: undefined, format }))}
            >
              <Download /> Export {format.toUpperCase()}
            </a>
          ))}
        </div>
      </div>
      <div className="card overflow-hidden">
        <Toolbar noun="image, chart, bundle, cluster" filters={FILTERS} params={params}>
          {matrix?.total
            ? `${formatNumber(matrix.columns.matched)} of ${count(matrix.columns.total, "bundle")}, ${formatNumber(matrix.matchedClusters)} of ${count(matrix.total, "cluster")}`
            : ""}
        </Toolbar>
        {matrix && (
          <Uncovered matrix={matrix} url={urls.matrix({ only: "unknown", bundle, cluster, group: layout.group })} />
        )}
        <ListView
          noun="deployments"
          query={query}
          empty={{ title: "No clusters yet", children: "They appear when they register with Fleet." }}
          onClear={params.clear}
        >
          {(list) =>
            matrix && (
              <>
                <Grid
                  matrix={matrix}
                  down={down}
                  label={layout.group}
                  sought={`${q} ${image}`}
                  likeUrl={(id) => urls.matrix({ ...asked, like: id, down: chosen })}
                />
                <Pages
                  noun={matrix.isFolded ? "Sets of equal clusters" : "Clusters"}
                  list={list}
                  onPage={params.setPage}
                />
                <Pages noun="Bundles" list={matrix.columns} onPage={(columns) => rearrange({ columns })} />
              </>
            )
          }
        </ListView>
      </div>
    </Page>
  );
}

/** The table has two pagers, so each says what it turns. */
function Pages({ noun, ...pager }: { noun: string } & Omit<ComponentProps<typeof Pager>, "label">) {
  if (pager.list.matched <= pager.list.pageSize) return null;
  return (
    <div className="flex *:last:shrink-0">
      <span className="caption flex grow items-center justify-end border-t">{noun}</span>
      <Pager label={noun} {...pager} />
    </div>
  );
}
