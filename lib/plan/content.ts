import { z } from "zod";
import type { BundleFile } from "@/lib/fleet/types";
import { PackedLimitError, unpackJson } from "@/lib/helm/packed-json";

export const LARGEST_CONTENT_MIB = 64;

/** Go leaves out an empty field, and reads a null as one. */
const text = z
  .string()
  .nullish()
  .transform((given) => given ?? undefined);
const file = z.object({ name: text.transform((name) => name ?? ""), content: text, encoding: text });
const contentSchema = z.object({ resources: z.array(file).nullish() });

/** The files in a Content's `content`, still encoded. Throws a sentence for the admin. */
export function filesOfContent(content: string): { files: BundleFile[]; size: number } {
  try {
    const { value, size } = unpackJson(Buffer.from(content, "base64"), LARGEST_CONTENT_MIB);
    return { files: contentSchema.parse(value).resources ?? [], size };
  } catch (error) {
    const fault = error instanceof PackedLimitError ? `unpack to ${error.message}` : "are corrupt";
    throw new Error(`The bundle's files ${fault}`);
  }
}
