import { useState } from "react";
import { Button } from "@/components/ui/button";
import { clusterName, formatNumber } from "@/components/ui/text/format";
import { matches } from "@/lib/base/collections";

const SEARCH_FROM = 9;
const MOST_SHOWN = 100;

interface Props {
  /** Each as `NAMESPACE/NAME`. */
  clusters: string[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
  /** Why a cluster cannot be chosen, in a few words. */
  whyNot?: (cluster: string) => string | undefined;
}

/** For `whyNot`, from an action's `forbidden`. */
export const lackingPermission = (forbidden: string[]) => {
  const all = new Set(forbidden);
  return (cluster: string) => (all.has(cluster) ? "you lack the permission" : undefined);
};

/** Some or all of a row's clusters, which may be thousands. */
export function ClusterChecklist({ clusters, chosen, onChange, whyNot }: Props) {
  const [query, setQuery] = useState("");
  const selection = new Set(chosen);
  const matching = clusters.filter((cluster) => matches(query, cluster));
  const open = matching.filter((cluster) => !whyNot?.(cluster));
  const set = (some: string[], isChosen: boolean) => {
    const changed = new Set(some);
    onChange(clusters.filter((cluster) => (changed.has(cluster) ? isChosen : selection.has(cluster))));
  };
  return (
    <fieldset className="min-w-0 space-y-1.5">
      <legend className="caption">
        Clusters ({formatNumber(chosen.length)} of {formatNumber(clusters.length)} chosen)
      </legend>
      {clusters.length > 1 && (
        <div className="flex flex-wrap gap-2">
          {clusters.length >= SEARCH_FROM && (
            <input
              type="search"
              aria-label="Search the clusters"
              placeholder="Search"
              className="control min-w-0 flex-1"
              value={query}
              onChange={(event) => setQuery(event.target.value)}
              onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
            />
          )}
          <Button onClick={() => set(open, true)}>{query ? "All that match" : "All"}</Button>
          <Button onClick={() => set(open, false)}>{query ? "None that match" : "None"}</Button>
        </div>
      )}
      <ul className="max-h-40 overflow-y-auto rounded-md border px-3 py-1.5">
        {matching.slice(0, MOST_SHOWN).map((cluster) => {
          const obstacle = whyNot?.(cluster);
          return (
            <li key={cluster}>
              <label className="flex items-start gap-2 py-0.5 wrap-anywhere" title={cluster}>
                <input
                  type="checkbox"
                  className="mt-0.75 size-3.5 shrink-0 accent-ink"
                  checked={selection.has(cluster)}
                  disabled={Boolean(obstacle)}
                  onChange={(event) => set([cluster], event.target.checked)}
                />
                <span>
                  {clusterName(cluster)}
                  {obstacle && <span className="text-muted"> ({obstacle})</span>}
                </span>
              </label>
            </li>
          );
        })}
        {!matching.length && <li className="text-muted">Nothing matches.</li>}
        {matching.length > MOST_SHOWN && (
          <li className="text-muted">and {formatNumber(matching.length - MOST_SHOWN)} more. Search to find one.</li>
        )}
      </ul>
    </fieldset>
  );
}
