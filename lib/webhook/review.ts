import type { IncomingMessage } from "node:http";
import { z } from "zod";

/** The API server accepts no object over 3 MiB, and a review holds at most two. */
const LARGEST_REVIEW = 8 * 2 ** 20;

const admissionRequest = z.object({
  uid: z.string(),
  operation: z.string(),
  resource: z.object({ resource: z.string() }),
  userInfo: z.object({ username: z.string().default("unknown") }),
  dryRun: z.boolean().nullish(),
  object: z
    .looseObject({
      apiVersion: z.string(),
      kind: z.string(),
      metadata: z.looseObject({ name: z.string().default("") }),
    })
    .nullish(),
  // In a `deletecollection`, only this names the object.
  oldObject: z
    .looseObject({
      apiVersion: z.string(),
      kind: z.string(),
      metadata: z.looseObject({ name: z.string(), namespace: z.string().optional(), uid: z.string() }),
    })
    .nullish(),
});
export type AdmissionRequest = z.infer<typeof admissionRequest>;

export interface Answer {
  refusal?: string;
  /** A JSON patch. */
  patch?: object[];
}

export async function readRequest(incoming: IncomingMessage): Promise<AdmissionRequest | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of incoming) {
      size += chunk.length;
      if (size <= LARGEST_REVIEW) chunks.push(chunk);
    }
    return admissionRequest.parse(JSON.parse(Buffer.concat(chunks).toString()).request);
  } catch {
    return undefined;
  }
}

export const reviewOf = ({ uid }: AdmissionRequest, { refusal, patch }: Answer) => ({
  apiVersion: "admission.k8s.io/v1",
  kind: "AdmissionReview",
  response: {
    uid,
    allowed: !refusal,
    status: refusal ? { code: 403, message: refusal } : undefined,
    ...(patch?.length && { patchType: "JSONPatch", patch: Buffer.from(JSON.stringify(patch)).toString("base64") }),
  },
});
