import { setTimeout as sleep } from "node:timers/promises";
import type { RunningVersions } from "@/lib/analysis/running/running";
import { lastValue } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import type { Matrix } from "../../views/matrix";
import { linesOf } from "./export";
import { inOrder } from "./odd-ones";
import { foundIn, type MatrixQuery, pageOf } from "./page";
import { type Table, tableOf } from "./table";

/** How long an export waits for renders. What is not done by then says so on its line. */
const EXPORT_PATIENCE_MS = 5_000;

/** The routes under /api/matrix. What is usual is worked out from the clusters of `source` alone. */
export class MatrixPages {
  private readonly lastIds = lastValue<string[]>();
  private readonly lastTable = lastValue<Table>();

  constructor(
    private readonly source: Source,
    private readonly running: RunningVersions,
  ) {}

  async page(query: MatrixQuery): Promise<Matrix> {
    const table = await this.table();
    return { ...pageOf(table, query), isPending: isPending(table) };
  }

  async lines(query: MatrixQuery) {
    let table = await this.table();
    if (isPending(table)) {
      await Promise.race([this.running.worked(), sleep(EXPORT_PATIENCE_MS, undefined, { ref: false })]);
      table = await this.table();
    }
    return linesOf(table, foundIn(table, query), query.group);
  }

  private async table() {
    const ids = this.source.fleet().clusterIds();
    const clusters = await this.running.on(this.lastIds(ids, () => ids.toSorted(inOrder)));
    return this.lastTable(clusters, () => tableOf(clusters));
  }
}

const isPending = ({ rows }: Table) => rows.some(({ cluster }) => cluster.isPending);
