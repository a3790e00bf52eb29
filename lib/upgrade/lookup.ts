import { secretData } from "@/lib/helm/secret-values";
import type { Lookup } from "@/lib/render/types";
import type { ObjectReader } from "@/lib/store/object-reader";

/** Answers a chart's `lookup` of one object, and adds to `secrets` what it gave away. A list stays unknown. */
export const lookupOn =
  (reader: ObjectReader, secrets: string[]): Lookup =>
  async (type, address) => {
    if (!address.name || reader.blindness) return undefined;
    const { live, doubt } = await reader.look(type, address);
    if (live) secrets.push(...secretData(live));
    if (live) return [live];
    return doubt ? undefined : [];
  };
