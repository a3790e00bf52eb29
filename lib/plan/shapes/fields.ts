import { z } from "zod";

/** Kubernetes reads a null as an absent field, and YAML that is written by hand has many. */

export const text = z.string().nullish();
export const flag = z.boolean().nullish();
export const count = z.number().nullish();
export const quantity = z.union([z.string(), z.number()]).nullish();
export const texts = z.array(z.string()).nullish();
export const textMap = z.record(z.string(), z.string().nullable()).nullish();

export const map = (fields: z.ZodRawShape = {}) => z.object(fields).nullish();
export const list = (fields: z.ZodRawShape = {}) => z.array(z.object(fields)).nullish();
