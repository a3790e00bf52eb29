import { randomUUID } from "node:crypto";
import { InputError, messageOf } from "@/lib/base/errors";
import type { DecisionRequest } from "@/lib/server/views/fleet";
import { type ApiClient, ApiError, leavesDoubt } from "../api-client";

const TRIES = 5;
const BETWEEN_TRIES_MS = 2_000;
/** An approval plans its items again first. */
const ANSWERED_WITHIN_MS = 120_000;
const LOOKS = { tries: 20, apartMs: 250, timeoutMs: 5_000 };

export interface Terminal {
  say(text: string): void;
  /** Gives nothing when there is nobody to ask. */
  ask(question: string): Promise<string | undefined>;
  pause(ms: number): Promise<unknown>;
  now(): number;
}

export interface Sent {
  /** The stored decision's. */
  name: string;
  /** Set when it may be stored for only some of its items, as a decision for several guards can be. */
  trouble?: string;
}

/** The server answers this, and for receipts, from a watch that has a new decision only a moment later. */
async function storedFor(api: ApiClient, requestId: string, { pause }: Terminal) {
  for (let tries = 0; tries < LOOKS.tries; tries++) {
    const found = await api.get<Sent>(`/decisions/${requestId}`, LOOKS).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 409) throw error;
    });
    if (found) return found;
    await pause(LOOKS.apartMs);
  }
}

/** The same `requestId` is stored once, so a request whose answer is lost is sent again. */
export async function sendDecision(
  api: ApiClient,
  decision: DecisionRequest,
  { isForGuards }: { isForGuards: boolean },
  terminal: Terminal,
): Promise<Sent> {
  const requestId = randomUUID();
  const post = () => api.post<Sent>("/decisions", { ...decision, requestId }, { timeoutMs: ANSWERED_WITHIN_MS });
  const attempt = () => post().catch((failure: Error) => failure);
  let answer = await attempt();
  const wasLost = leavesDoubt(answer);
  if (wasLost) terminal.say(`${messageOf(answer)}\nSending it again. It is stored only once.`);
  for (let tries = 1; leavesDoubt(answer) && tries < TRIES; tries++)
    answer = await terminal.pause(BETWEEN_TRIES_MS).then(attempt);
  if (!(answer instanceof Error)) {
    await storedFor(api, requestId, terminal);
    return answer;
  }
  const mayBePartial = isForGuards && decision.items.length > 1;
  const stored = wasLost || mayBePartial ? await storedFor(api, requestId, terminal) : undefined;
  if (stored) return { ...stored, trouble: mayBePartial ? answer.message : undefined };
  if (!leavesDoubt(answer)) throw answer;
  throw new InputError(
    `It is not known whether the decision was stored. ${answer.message}\nLook with holdfast holds --all. Running this command again is safe.`,
  );
}
