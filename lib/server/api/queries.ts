import { z } from "zod";

const LONGEST_PARAMETER = 1_000;

export const text = (description: string) => z.string().max(LONGEST_PARAMETER).optional().describe(description);

export const oneOf = <const Values extends readonly string[]>(values: Values) => z.enum(values).optional();

export const CLUSTER = text("A cluster's NAMESPACE/NAME");
export const BUNDLE = text("A bundle's NAMESPACE/NAME");

export const listQuery = <Filters extends z.ZodRawShape>(filters: Filters) =>
  z.object({
    q: text("Words that must all occur in a row"),
    page: text("From 1. A page has 50 rows, and one past the end gives the last"),
    ...filters,
  });
