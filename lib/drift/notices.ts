import { z } from "zod";
import { oncePer } from "@/lib/base/memo";
import { API } from "@/lib/kube/holdfast-group";
import { type KubeObject, resource } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { stableDigest } from "./change-digests";
import { DRIFT_STATES, type DriftState, type ObjectId } from "./types";

/** How the dashboards tell the gate of new drift. docs/reference/notifications.md describes the format. */

/** The last time that one object's drift was news. */
export interface DriftNews {
  id: string;
  at: string;
  /** The id of its page. */
  row: string;
  state: DriftState;
  /** Masked sentences. */
  changes: string[];
  managers: string[];
  clusters: string[];
  /** Set when some of the clusters have drifted in another way than `row`, `state` and `changes` say of the first. */
  varies?: boolean;
  /** How many times it was news just before. Each makes the next wait longer. */
  repeats: number;
  /** When the same change last reached a further cluster. */
  joinedAt?: string;
}

/** What is known of one object on one cluster. */
export interface KnownDrift {
  /** When the check began that saw it so, in milliseconds. An older check says nothing against it. */
  at: number;
  /** None once the drift is over or accepted. */
  digests: string[];
  /** Set when only Fleet's report was to be had. */
  isReported?: boolean;
}

export interface Notice {
  /** `NAMESPACE/NAME` */
  bundle: string;
  object: ObjectId;
  /** By cluster. */
  known: Record<string, KnownDrift>;
  news?: DriftNews;
}

/** One for each drifted object of a bundle. Every write is conditional, so of several dashboards only one makes news. */
export interface DriftNotice extends KubeObject {
  /** The record named `FIRST_SCAN` is about no object. */
  spec: Notice | Record<string, never>;
}

export const DRIFT_NOTICES = resource<DriftNotice>(API, "DriftNotice", "driftnotices");

/** It exists once the drift that was there before Holdfast has been noted. Until then, none is news. */
export const FIRST_SCAN = "first-scan";

export const noticeName = (bundle: string, object: ObjectId) => `drift-${stableDigest([bundle, refKey(object)], 20)}`;

const [text, texts] = [z.string(), z.array(z.string())];
const noticeSchema = z.object({
  bundle: text,
  object: z.record(text, z.union([text, z.number()]).nullish()),
  known: z.record(text, z.object({ at: z.number(), digests: texts })),
  news: z
    .object({
      ...{ id: text, at: z.iso.datetime(), row: text, state: z.enum(DRIFT_STATES), repeats: z.number() },
      ...{ changes: texts, managers: texts, clusters: texts },
    })
    .optional(),
});
const isNotice = oncePer(({ spec }: DriftNotice) => noticeSchema.safeParse(spec).success);

/** The CRD lets anything through, and the gate reads these in the same step that tells of holds. */
export const noticeIn = (record: DriftNotice | undefined) =>
  record && isNotice(record) ? (record.spec as Notice) : undefined;
