import { present } from "@/lib/base/collections";
import { PERCENT_READ_HEADER } from "@/lib/server/views/constants";
import type { Failure } from "@/lib/server/views/fleet";
import { apiUrl } from "../navigation/urls";

const TIMEOUT_MS = 60_000;

export class ApiError extends Error {
  constructor(
    message: string,
    /** Absent when no answer came. */
    readonly status?: number,
    /** Set while the server is still reading the fleet. */
    readonly percentRead?: number,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

/** Only a refusal says that nothing was stored. A proxy's or the server's own failure can come after the write. */
export const isRefusal = (error: unknown) =>
  error instanceof ApiError && error.status !== undefined && error.status < 500;

export async function request<Answer>(path: string, init?: RequestInit): Promise<Answer> {
  const signal = AbortSignal.any(present([AbortSignal.timeout(TIMEOUT_MS), init?.signal]));
  const response = await fetch(apiUrl(path), { ...init, signal }).catch(() => {
    throw new ApiError("The Holdfast server does not answer.");
  });
  if (response.ok) return response.json();
  const failure: Partial<Failure> | null = await response.json().catch(() => null);
  const percent = response.headers.get(PERCENT_READ_HEADER);
  const message = failure?.error ?? `The Holdfast server answered ${response.status}.`;
  throw new ApiError(message, response.status, percent === null ? undefined : Number(percent));
}

/** `crypto.randomUUID` exists only on HTTPS and loopback. */
export const newRequestId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export const posting = (body: unknown): RequestInit => ({
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify(body),
});
