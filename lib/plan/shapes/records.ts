import { z } from "zod";
import { count, list, map, text, texts } from "./fields";

const words = z.array(z.string());

const hold = {
  spec: z.object({
    target: z.object({ apiVersion: z.string(), kind: z.string(), namespace: text, name: z.string(), uid: z.string() }),
  }),
  status: z.object({
    phase: z.string(),
    episode: count,
    heldAt: text,
    askedAt: text,
    cause: map({ code: text, text, key: text }),
    plans: map({ risk: z.string(), fingerprint: text, clusters: words, unread: words, titles: words }),
    heldFor: texts,
    upgrade: map({ entry: text, from: text, target: text }),
    clearance: map({ until: text, covers: texts }),
    events: list({ at: text, kind: text, text }),
  }),
};

/** Holdfast's own records, as far as a snapshot's plans read them. */
export const RECORDS: Record<string, z.ZodRawShape> = {
  "holdfast.internal/Hold": hold,
  "holdfast.internal/UpgradeHold": hold,
  "holdfast.internal/Attempt": hold,
  "holdfast.internal/BundleDeletion": { spec: z.object({ bundle: z.string(), uid: text, requestedBy: z.string() }) },
  "holdfast.internal/Decision": {
    spec: z.object({ sequence: z.number(), at: text, items: z.array(z.object({ id: z.string() })) }),
  },
};
