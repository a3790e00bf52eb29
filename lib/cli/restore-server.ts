import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "@/lib/base/errors";
import { type PointDetail, type PointRow, pointRowSchema } from "@/lib/server/views/recovery";
import { type ApiClient, leavesDoubt } from "./api-client";
import type { Points, ReachedPoint, Restorable } from "./restore-points";

/** The recovery points of a running Holdfast, which restores them itself. */

const LOOK_EVERY_MS = 1_000;
/** A restore gives up after three minutes of waiting, so one that takes far longer has lost its dashboard. */
const LOOKS = { forStart: 15, forOutcome: 900, forEnd: 10 };

const NOT_SEEN = "The restore began, but its end was not seen. If the point stays in Restoring, run this again";

const rowOf = (detail: PointRow) => pointRowSchema.parse(detail);

function pointAt(
  api: ApiClient,
  path: string,
  first: PointDetail,
  pause: (ms: number) => Promise<unknown>,
): ReachedPoint {
  const known = new Set(first.events.map((event) => JSON.stringify(event)));
  const newsIn = ({ events }: PointDetail) => events.filter((event) => !known.has(JSON.stringify(event)));
  const outcomeIn = (detail: PointDetail) =>
    newsIn(detail).findLast(({ kind }) => kind === "restored" || kind === "restore-stopped");

  async function until(isSo: (detail: PointDetail) => unknown, looks: number) {
    for (let look = 0; look < looks; look++) {
      const answer = await api.get<PointDetail>(path, { timeoutMs: 30_000 }).catch((error: Error) => error);
      if (!(answer instanceof Error) && isSo(answer)) return answer;
      if (answer instanceof Error && !leavesDoubt(answer)) return undefined;
      await pause(LOOK_EVERY_MS);
    }
  }

  /** Sending it again could do it twice, so the point's events tell whether a request whose answer was lost has arrived. */
  async function post(action: string, body: object, hasArrived: (detail: PointDetail) => boolean) {
    return api.post<PointRow>(`${path}/${action}`, { ...body, confirm: first.title }).catch(async (error: Error) => {
      if (!leavesDoubt(error)) throw error;
      const seen = await until(hasArrived, LOOKS.forStart);
      if (seen) return seen;
      throw new InputError(
        `${error.message}\nIt is not known whether the request arrived. Look with holdfast restore.`,
      );
    });
  }
  const has = (wanted: string) => (detail: PointDetail) => newsIn(detail).some(({ kind }) => kind === wanted);

  async function planned(): Promise<Restorable> {
    const { plan, problem = `The recovery point ${first.id} has ended.` } = first;
    if (!plan) throw new InputError(problem);
    const restore: Restorable["restore"] = async (request) => {
      await post("restore", { ...request, revision: plan.revision }, has("restore-started"));
      const after = await until(outcomeIn, LOOKS.forOutcome);
      return after
        ? { row: rowOf(after), message: outcomeIn(after)?.text }
        : { row: { ...rowOf(first), phase: "Restoring" }, message: NOT_SEEN };
    };
    return { plan, restore };
  }

  return {
    row: rowOf(first),
    afterwards: first.afterwards,
    planned,
    extend: async (days, reason) => rowOf(await post("extend", { days, reason }, has("point-extended"))),
    async end(reason) {
      const ending = await post("end", { reason }, has("point-ending"));
      return rowOf((await until(({ phase }) => phase === "Ended", LOOKS.forEnd)) ?? ending);
    },
  };
}

export const pointsByServer = (api: ApiClient, pause: (ms: number) => Promise<unknown> = sleep): Points => ({
  list: () => api.get("/reports/recovery"),
  async find(id) {
    if (!/^[\w-]+$/.test(id))
      throw new InputError(`There is no recovery point ${id}. To list them, run: holdfast restore`);
    const path = `/recovery/${id}`;
    return pointAt(api, path, await api.get<PointDetail>(path), pause);
  },
  close() {},
});
