import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf } from "@/lib/kube/errors";
import { type Admission, type AdmissionRequest, type Answer, admissionRequest } from "./admission";
import { ADMISSION_PATH, upgradesPath } from "./manifests";
import type { UpgradeAdmission } from "./upgrades/admission";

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

const review = ({ uid }: AdmissionRequest, { refusal, patch }: Answer) => ({
  apiVersion: "admission.k8s.io/v1",
  kind: "AdmissionReview",
  response: {
    uid,
    allowed: !refusal,
    status: refusal ? { code: 403, message: refusal } : undefined,
    ...(patch?.length && { patchType: "JSONPatch", patch: Buffer.from(JSON.stringify(patch)).toString("base64") }),
  },
});

export function admissionHandler(deletions: Admission, upgrades: UpgradeAdmission, log: (line: string) => void) {
  const answerers = new Map<string | undefined, (request: AdmissionRequest) => Promise<Answer>>([
    [ADMISSION_PATH, async (request) => ({ refusal: await deletions.refusal(request) })],
    [upgradesPath(false), (request) => upgrades.answer(request, { holdAgents: false })],
    [upgradesPath(true), (request) => upgrades.answer(request, { holdAgents: true })],
  ]);
  return async (incoming: IncomingMessage, response: ServerResponse) => {
    const path = incoming.url?.split("?")[0];
    if (path === "/healthz") return send(response, 200, { ok: true });
    const answerer = answerers.get(path);
    if (!answerer || incoming.method !== "POST") return send(response, 404, { error: "Not found" });
    const request = await readRequest(incoming);
    if (!request) return send(response, 400, { error: "The body is not an AdmissionReview of at most 8 MiB" });

    const answer = await answerer(request).catch((error) => {
      const what = request.operation === "DELETE" ? "deletion" : "write";
      log(`Refused a ${what} for lack of an answer: ${messageOf(error)}`);
      return { refusal: `Holdfast refuses this ${what}, because it cannot check it: ${messageOf(error)}` };
    });
    send(response, 200, review(request, answer));
  };
}
