import { sum, unique } from "@/lib/base/collections";
import type { Outcome } from "@/lib/plan/types";
import type { GraphNode } from "./graph";

export const NODE_HEIGHT = 48;
export const LANE_HEIGHT = 6;
export const GAP = 8;

/** Without a node it is a lane, which carries edges past a stage so that they never run behind a node. */
export interface Slot {
  id: string;
  node?: GraphNode;
  outcome?: Outcome;
  /** Its middle, from the top of the column. */
  y: number;
}

export interface GraphColumn {
  stage: number;
  slots: Slot[];
  /** The edges that arrive from the column before. */
  edges: { id: string; from: number; to: number; outcome?: Outcome }[];
  height: number;
}

const heightOf = ({ node }: Pick<Slot, "node">) => (node ? NODE_HEIGHT : LANE_HEIGHT);

function columnOf(stage: number, nodes: GraphNode[], before: Slot[]): GraphColumn {
  const later = nodes.filter((node) => node.stage > stage);
  const lanes = before.flatMap(({ id }) => {
    const target = later.find(({ sources }) => sources.includes(id));
    return target ? [{ id, node: undefined, outcome: target.outcome, sources: [id] }] : [];
  });
  const own = nodes.filter((node) => node.stage === stage).map((node) => ({ ...node, node }));
  const unplaced = [...own, ...lanes].map(({ id, node, outcome, sources }) => {
    const starts = before.filter((slot) => sources.includes(slot.id)).map(({ y }) => y);
    return { id, node, outcome, starts, pull: node?.isRest ? Number.MAX_VALUE : sum(starts) / (starts.length || 1) };
  });

  // Sorting by the mean height of the sources keeps edges from crossing.
  let top = 0;
  const slots = unplaced
    .sort((a, b) => a.pull - b.pull)
    .map((slot) => {
      const y = top + heightOf(slot) / 2;
      top += heightOf(slot) + GAP;
      return { ...slot, y };
    });
  const edges = slots.flatMap(({ id, starts, y, outcome }) =>
    starts.map((from) => ({ id: `${from} ${id}`, from, to: y, outcome })),
  );
  return { stage, slots, edges, height: top - GAP };
}

export function layOut(nodes: GraphNode[]): GraphColumn[] {
  const columns: GraphColumn[] = [];
  for (const stage of unique(nodes.map((node) => node.stage))) {
    columns.push(columnOf(stage, nodes, columns.at(-1)?.slots ?? []));
  }
  return columns;
}
