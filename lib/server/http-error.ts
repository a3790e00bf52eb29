import type { z } from "zod";

/** A request that the API turns down, with the HTTP status to answer. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const READ_ONLY = "This installation of Holdfast is read-only.";

export function valid<T>(schema: z.ZodType<T>, input: unknown, whole = "body"): T {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const [issue] = error.issues;
  throw new HttpError(400, `The request's ${issue?.path.join(".") || whole} is not valid. ${issue?.message}.`);
}
