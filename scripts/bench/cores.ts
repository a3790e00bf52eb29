import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";

const LAST_CORE = availableParallelism() - 1;

const childrenOf = (pid: number) =>
  readdirSync(`/proc/${pid}/task`)
    .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [])
    .map(Number);

const familyOf = (pid: number): number[] => [pid, ...childrenOf(pid).flatMap(familyOf)];

const pin = (pid: number, cores: string) => execFileSync("taskset", ["-a", "-p", "-c", cores, String(pid)]);

/** In a cluster, the gate does not take turns on a core with the API server, etcd and whoever sends the requests. */
export async function withCoreOfTheirOwn<T>(pids: number[], work: () => Promise<T>) {
  if (LAST_CORE === 0) return work();
  for (const pid of familyOf(process.pid)) pin(pid, pids.includes(pid) ? "0" : `1-${LAST_CORE}`);
  try {
    return await work();
  } finally {
    for (const pid of familyOf(process.pid)) pin(pid, `0-${LAST_CORE}`);
  }
}
