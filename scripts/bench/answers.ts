import { setTimeout as sleep } from "node:timers/promises";
import type { DeletionSummary, List } from "@/lib/server/views/fleet";
import { percentile, report, spread } from "./figures";
import type { RunningDashboard } from "./program";

const ROUNDS = 40;
const PAUSE_MS = 10;

/** Every list, and all that the overview asks for. The words and the page differ from round to round. */
const pathsOf = (round: number, urgent: string[]) => [
  "/status",
  "/deletions",
  `/deletions?q=site-${round}`,
  ...urgent.map((id) => `/deletions/${id}?brief=true`),
  "/upgrades",
  "/bundles",
  `/bundles?q=app-${round}`,
  `/clusters?page=${round}`,
  `/clusters?q=site-${round}+north`,
  "/drift",
  `/drift?q=site-${round}+deployment`,
  "/drift/rules",
  "/releases",
  `/releases?q=site-${round}+app`,
  "/matrix",
  `/matrix?q=app-${round}&group=region`,
  "/history",
  "/guard",
  "/guard/unfinished",
];

export async function measureAnswers(title: string, dashboard: RunningDashboard) {
  const urgent = (await dashboard.get<List<DeletionSummary>>("/deletions")).rows.slice(0, 1).map(({ id }) => id);
  await measurePaths(title, dashboard, (round) => pathsOf(round, urgent));
}

export async function measurePaths(title: string, dashboard: RunningDashboard, pathsIn: (round: number) => string[]) {
  const times = pathsIn(0).map((): number[] => []);
  let largest = 0;
  for (let round = 1; round <= ROUNDS; round++) {
    for (const [at, path] of pathsIn(round).entries()) {
      const began = performance.now();
      const body = await dashboard.text(path);
      times[at]?.push(performance.now() - began);
      largest = Math.max(largest, Buffer.byteLength(body));
      await sleep(PAUSE_MS);
    }
  }
  const worst = times.map((own) => percentile(own, 0.95));
  const slowest = worst.indexOf(Math.max(...worst));
  report(title, `${spread(times.flat(), 0.95)}, largest ${(largest / 1000).toFixed(0)} kB`);
  report(`  the slowest kind, ${pathsIn(1)[slowest]}`, spread(times[slowest] ?? [], 0.95));
}
