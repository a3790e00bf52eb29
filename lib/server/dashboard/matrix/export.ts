import { setImmediate } from "node:timers/promises";
import { AGENTS } from "@/lib/analysis/running/types";
import type { MatrixLine } from "../../views/matrix";
import { BYTE_ORDER_MARK, csv } from "../csv";
import { type FoundRow, labelOf } from "./search";
import type { Table, Variant } from "./table";

/** A batch for each cluster, with a line for each deployment that matches. Pages are answered in between. */
export async function* linesOf({ variants }: Table, found: FoundRow[], group?: string): AsyncIterable<MatrixLine[]> {
  for (const { cluster, matching } of found) {
    const { id, access, isAgentAbsent, agentBundle = AGENTS } = cluster;
    yield matching.map((at) => {
      const { column, cell } = variants[at] as Variant;
      const bundle = column === AGENTS ? agentBundle : column;
      return { cluster: id, bundle, group: labelOf(cluster, group), access, isAgentAbsent, ...cell };
    });
    await setImmediate();
  }
}

const COLUMNS: Record<string, (line: MatrixLine) => string | undefined> = {
  cluster: ({ cluster }) => cluster,
  group: ({ group }) => group,
  bundle: ({ bundle }) => bundle,
  state: ({ state }) => state,
  chart: ({ chart }) => chart?.name,
  version: ({ chart }) => chart?.version,
  images: ({ images }) => images.join(" "),
  drifted_images: ({ driftedImages }) => driftedImages.join(" "),
  marks: ({ marks }) => marks.join(" "),
  why: ({ why }) => why,
  wanted_version: ({ wanted }) => wanted?.version,
  unfinished_status: ({ unfinished }) => unfinished?.status,
  unfinished_version: ({ unfinished }) => unfinished?.chart?.version,
  unfinished_images: ({ unfinished }) => unfinished?.images.join(" "),
  unknown: ({ unknown }) => unknown,
  from: ({ from }) => from,
  access: ({ access }) => access,
  agent_absent: ({ isAgentAbsent }) => String(isAgentAbsent),
};

export async function* asCsv(batches: AsyncIterable<MatrixLine[]>) {
  yield BYTE_ORDER_MARK + csv([Object.keys(COLUMNS)]);
  const fields = Object.values(COLUMNS);
  for await (const lines of batches) if (lines.length) yield csv(lines.map((line) => fields.map((of) => of(line))));
}

export async function* asJson(batches: AsyncIterable<MatrixLine[]>) {
  let separator = "";
  yield '{"deployments":[';
  for await (const lines of batches) {
    if (!lines.length) continue;
    yield separator + lines.map((line) => `\n${JSON.stringify(line)}`).join();
    separator = ",";
  }
  yield "\n]}\n";
}
