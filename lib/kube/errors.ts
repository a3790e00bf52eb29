/** A failed request. `status` is the HTTP status, or 0 when the server gave no answer. */
export class KubeError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]) =>
  error instanceof KubeError && statuses.includes(error.status);

/** For `.catch`: gives `undefined` on these statuses, and rethrows any other failure. */
export const ignoring =
  (...statuses: number[]) =>
  (error: unknown) => {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  };

const TRIES = 8;

/** Runs a read-then-write again when someone else wrote in between. */
export async function retryingConflicts<T>(attempt: () => Promise<T>): Promise<T> {
  for (let left = TRIES; ; left--) {
    try {
      return await attempt();
    } catch (error) {
      if (left <= 1 || !hasStatus(error, 409)) throw error;
    }
  }
}
