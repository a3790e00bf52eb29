import { useQueryState } from "nuqs";
import { type PlannedOnCluster, qualifiedName } from "@/components/deletions/plan/effects";
import { usePart } from "@/components/shell/api/upgrade-queries";
import { Badge } from "@/components/ui/badge";
import { ComparisonView } from "@/components/ui/diff/comparison-view";
import { UnifiedDiff } from "@/components/ui/diff/unified-diff";
import { Facts } from "@/components/ui/facts";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { Panel } from "@/components/ui/panel";
import { RadioLabel } from "@/components/ui/radio-label";
import { SearchSelect } from "@/components/ui/search-select";
import { capitalise, formatNumber } from "@/components/ui/text/format";
import type { ChangedPart } from "@/lib/plan/types";
import type { ReviewDetail } from "@/lib/server/views/reviews";
import { CHANGE_LOOKS, chartMove, inOrder, tally, upgradesOf } from "./parts";

export const CHANGES_ID = "changes";
const WHAT = "the diff";

const nameOf = (part: ChangedPart) => (part.group === "values" ? "Helm values" : `${part.kind} ${qualifiedName(part)}`);

/** What an upgrade changes on one cluster, and the diff of one part of that. */
export function Changes({ items, diffs }: { items: PlannedOnCluster[]; diffs?: ReviewDetail["diffs"] }) {
  const [askedUpgrade, chooseUpgrade] = useQueryState("on");
  const [askedPart, choosePart] = useQueryState("part");
  const upgrades = new Map(upgradesOf(items).map((upgrade) => [upgrade.id, upgrade]));
  const upgrade = upgrades.get(askedUpgrade ?? "") ?? [...upgrades.values()][0];
  if (!upgrade) return null;

  const parts = inOrder(upgrade.parts);
  const chosen = parts.find(({ id }) => id === askedPart) ?? parts[0];
  const columns: Column<ChangedPart>[] = [
    { heading: "Change", className: "w-px", cell: (part) => <Badge {...CHANGE_LOOKS[part.change]} /> },
    {
      heading: "Show the diff of",
      cell: (part) => (
        <RadioLabel name="part" checked={part.id === chosen?.id} onChoose={() => choosePart(part.id)}>
          {nameOf(part)}
        </RadioLabel>
      ),
    },
    { heading: "Type", className: "w-1/4 text-muted", cell: (part) => capitalise(part.group) },
  ];
  return (
    <div id={CHANGES_ID} className="scroll-mt-4 space-y-4">
      <Panel title="What changes" aside={tally(upgrade)}>
        <div className="flex flex-wrap items-end gap-x-5 gap-y-2 border-b px-4 py-3">
          {upgrades.size > 1 && (
            <SearchSelect
              label={`Release and cluster (${formatNumber(upgrades.size)})`}
              values={[...upgrades.keys()]}
              value={upgrade.id}
              nameOf={(id) => upgrades.get(id)?.name ?? id}
              onChange={chooseUpgrade}
            />
          )}
          <div className="flex min-h-8 items-center">
            <Facts facts={{ Release: upgrades.size === 1 && upgrade.name, Chart: chartMove(upgrade) }} />
          </div>
          {upgrade.isFromRender && (
            <p className="basis-full text-muted">
              Holdfast cannot read this cluster. It compares with the applied version's own render, which it checked
              against the objects that the agent reports.
            </p>
          )}
        </div>
        {chosen ? (
          <PagedTable key={upgrade.id} label="Changes" columns={columns} rows={parts} />
        ) : (
          <p className="px-4 py-3 text-muted">No object, hook or value differs from what is deployed.</p>
        )}
      </Panel>
      {chosen && diffs && <StoredDiff planKey={upgrade.key} part={chosen} diffs={diffs} />}
      {chosen && !diffs && <PartDiff key={upgrade.key + chosen.id} planKey={upgrade.key} part={chosen} />}
    </div>
  );
}

interface PartProps {
  planKey: string;
  part: ChangedPart;
}

function StoredDiff({ planKey, part, diffs }: PartProps & Pick<ReviewDetail, "diffs">) {
  const diff = diffs.find((one) => one.part === part.id && one.keys.includes(planKey))?.diff;
  return (
    <Panel title={nameOf(part)} aside="Secret values are masked">
      {diff ? (
        <UnifiedDiff label="Diff" diff={diff} />
      ) : (
        <p className="px-4 py-3 text-muted">
          The review has no diff of this. It could not be compared, or the review's diffs were too large to keep.
        </p>
      )}
    </Panel>
  );
}

function PartDiff({ planKey, part }: PartProps) {
  const { data, error, refetch } = usePart(planKey, part.id);
  return (
    // Without a height, the page would shrink and jump while the next diff loads.
    <div className="min-h-[50dvh] space-y-3">
      <h2 className="text-base font-semibold wrap-anywhere">{nameOf(part)}</h2>
      {data && <ComparisonView comparison={data} sides={["Now", "New"]} rightUnknown={part.change === "unknown"} />}
      {!data && (error ? <Failed what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />)}
    </div>
  );
}
