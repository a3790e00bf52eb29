import { ArrowDown, Package } from "lucide-react";
import { Fragment, useMemo } from "react";
import { OUTCOME_LOOKS } from "@/components/ui/status/looks";
import type { Look } from "@/components/ui/tone";
import type { Outcome } from "@/lib/plan/types";
import type { CombinedPlan } from "../plan/combined-plan";
import { type GraphNode, graphOf, STAGES } from "./graph";
import { GAP, type GraphColumn, LANE_HEIGHT, layOut, NODE_HEIGHT } from "./layout";

const RELEASE_LOOK: Look = { label: "", tone: "neutral", icon: Package };
const lookOf = (outcome?: Outcome) => (outcome ? OUTCOME_LOOKS[outcome] : RELEASE_LOOK);

/** Nodes are text in lists, so they can be read aloud, and on a phone they stack without their edges. */
export function CascadeGraph({ combined }: { combined: CombinedPlan }) {
  const nodes = useMemo(() => graphOf(combined), [combined]);
  const columns = layOut(nodes);
  if (columns.length === 0) {
    return (
      <p className="p-4 text-muted">
        {combined.incomplete ? "What this deletes is unknown." : "Nothing is deleted or broken."}
      </p>
    );
  }
  const height = Math.max(...columns.map((column) => column.height));
  return (
    <figure aria-label="Blast radius, from the release to what breaks" className="flex p-4 max-md:flex-col">
      {columns.map((column, index) => (
        <Fragment key={column.stage}>
          {index > 0 && <Edges column={column} height={height} />}
          <div className={`min-w-0 ${index === 0 ? "md:max-w-52 md:flex-4" : "md:max-w-80 md:flex-5"}`}>
            <h3 className="caption h-6 truncate">{STAGES[column.stage]}</h3>
            <ul className="flex flex-col" style={{ gap: GAP }}>
              {column.slots.map(({ id, node, outcome }) =>
                node ? (
                  <Node key={id} node={node} sources={nodes.filter((other) => node.sources.includes(other.id))} />
                ) : (
                  <li
                    key={id}
                    aria-hidden
                    data-tone={lookOf(outcome).tone}
                    className="flex items-center max-md:hidden"
                    style={{ height: LANE_HEIGHT }}
                  >
                    <span className="h-[1.5px] w-full bg-tone/50" />
                  </li>
                ),
              )}
            </ul>
          </div>
        </Fragment>
      ))}
    </figure>
  );
}

function Node({ node: { title, detail, size, outcome }, sources }: { node: GraphNode; sources: GraphNode[] }) {
  const { label, tone, icon: Icon } = lookOf(outcome);
  return (
    <li
      data-tone={tone}
      title={`${title}\n${detail}`}
      className="toned relative flex flex-col justify-center rounded-md px-2.5"
      style={{ height: NODE_HEIGHT }}
    >
      <p className="flex justify-between gap-2 font-medium">
        <span className="truncate">{title}</span>{" "}
        <span className="shrink-0 font-semibold text-tone empty:hidden">{size}</span>
      </p>
      <p className="flex items-center gap-1 text-xs">
        {Icon && <Icon className="size-3 shrink-0 text-tone" />}
        <span className="font-medium text-tone empty:hidden">{label}</span>{" "}
        <span className="truncate text-muted">{detail}</span>
      </p>
      {sources.length > 0 && <p className="sr-only">Follows from {sources.map((source) => source.title).join(", ")}</p>}
    </li>
  );
}

function Edges({ column, height }: { column: GraphColumn; height: number }) {
  return (
    <>
      <ArrowDown className="mx-auto mt-3 size-4 text-muted md:hidden" />
      <svg
        aria-hidden="true"
        viewBox={`0 0 100 ${height}`}
        preserveAspectRatio="none"
        height={height}
        className="mt-6 w-0 min-w-8 flex-1 max-md:hidden"
      >
        {column.edges.map(({ id, from, to, outcome }) => (
          <path
            key={id}
            d={`M0 ${from}C50 ${from} 50 ${to} 100 ${to}`}
            data-tone={lookOf(outcome).tone}
            className="fill-none stroke-tone/50"
            strokeWidth={1.5}
            strokeDasharray={outcome === "unknown" ? "4 3" : undefined}
            vectorEffect="non-scaling-stroke"
          />
        ))}
      </svg>
    </>
  );
}
