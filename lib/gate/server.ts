import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf } from "@/lib/kube/errors";
import { type Admission, type AdmissionRequest, admissionRequest } from "./admission";
import { ADMISSION_PATH } from "./manifests";

/** The API server accepts no object over 3 MiB, and a review holds at most two. */
const LARGEST_REVIEW = 8 * 2 ** 20;

async function readRequest(incoming: IncomingMessage): Promise<AdmissionRequest | undefined> {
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

function send(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export function admissionHandler(admission: Admission, log: (line: string) => void) {
  return async (incoming: IncomingMessage, response: ServerResponse) => {
    const path = incoming.url?.split("?")[0];
    if (path === "/healthz") return send(response, 200, { ok: true });
    if (path !== ADMISSION_PATH || incoming.method !== "POST") return send(response, 404, { error: "Not found" });
    const request = await readRequest(incoming);
    if (!request) return send(response, 400, { error: "The body is not an AdmissionReview of at most 8 MiB" });

    const message = await admission.refusal(request).catch((error) => {
      log(`Refused a deletion for lack of an answer: ${messageOf(error)}`);
      return `Holdfast refuses this deletion, because it cannot check it: ${messageOf(error)}`;
    });
    send(response, 200, {
      apiVersion: "admission.k8s.io/v1",
      kind: "AdmissionReview",
      response: { uid: request.uid, allowed: !message, status: message ? { code: 403, message } : undefined },
    });
  };
}
