import { z } from "zod";
import { present } from "@/lib/base/collections";
import { shapeProblem } from "@/lib/fleet/shape";
import { BUNDLE_DEPLOYMENTS, FLEET_RESOURCES } from "@/lib/fleet/types";
import { isNestedTooDeep } from "@/lib/kube/documents";
import { groupOf, isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { CLAIMS, CRDS, NAMESPACES, SECRETS, VOLUMES } from "@/lib/kube/resources";
import { wrongField } from "@/lib/plan/shapes";

/** The API server accepts no object over 3 MiB, and a review holds at most two. */
const LARGEST_REVIEW = 8 * 2 ** 20;

const texts = z.record(z.string(), z.string()).optional();

const fields = z.object({
  uid: z.string(),
  operation: z.enum(["CREATE", "UPDATE", "DELETE"]),
  resource: z.object({ group: z.string().optional(), resource: z.string() }),
  name: z.string().optional(),
  namespace: z.string().optional(),
  userInfo: z.object({ username: z.string().default("unknown") }),
  dryRun: z.boolean().nullish(),
  object: z
    .looseObject({
      apiVersion: z.string(),
      kind: z.string(),
      metadata: z.looseObject({ name: z.string().default(""), labels: texts, annotations: texts }),
    })
    .nullish(),
  // In a `deletecollection`, only this names the object.
  oldObject: z
    .looseObject({
      apiVersion: z.string(),
      kind: z.string(),
      metadata: z.looseObject({ name: z.string().min(1), namespace: z.string().optional(), uid: z.string() }),
    })
    .nullish(),
});
export type AdmissionRequest = z.infer<typeof fields>;

/** The answerers tell these apart by the resource or by the object, and let pass what is none of them. */
const TOLD_APART: Resource[] = [...FLEET_RESOURCES, CLAIMS, CRDS, NAMESPACES, SECRETS, VOLUMES];

function isOfItsResource({ resource }: AdmissionRequest, object: KubeObject) {
  const { group = groupOf(object.apiVersion), resource: plural } = resource;
  const asked = TOLD_APART.find((type) => type.plural === plural && groupOf(type.apiVersion) === group);
  return asked === TOLD_APART.find((type) => isA(object, type));
}

/** A request about a Namespace gives its name as the namespace too. */
const isAtItsAddress = ({ name, namespace }: AdmissionRequest, { kind, metadata }: KubeObject) =>
  (!name || name === metadata.name) && (!namespace || kind === NAMESPACES.kind || namespace === metadata.namespace);

/** No API server sends a request whose parts disagree. A part that is misread could make a deletion look harmless. */
function isSound(request: AdmissionRequest) {
  const { operation, object, oldObject } = request;
  if (operation === "DELETE") {
    if (!oldObject) return false;
    return isOfItsResource(request, oldObject) && isAtItsAddress(request, oldObject) && !wrongField(oldObject);
  }
  if (!object || Boolean(oldObject) !== (operation === "UPDATE") || !isOfItsResource(request, object)) return false;
  // Only these are compared field by field.
  const compared = isA(object, BUNDLE_DEPLOYMENTS) ? present([object, oldObject]) : [];
  return compared.every((side) => !isNestedTooDeep(side) && !shapeProblem(side));
}

const admissionRequest = fields.refine(isSound);

export interface AdmissionAnswer {
  refusal?: string;
  /** A JSON patch. */
  patch?: object[];
}

/** What is past the limit is dropped, so that the rest is no JSON. */
export async function readBody(incoming: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming) {
    if (size < LARGEST_REVIEW) chunks.push(chunk.subarray(0, LARGEST_REVIEW - size));
    size += chunk.length;
  }
  return Buffer.concat(chunks).toString();
}

export function requestIn(body: string): AdmissionRequest | undefined {
  try {
    return admissionRequest.parse(JSON.parse(body).request);
  } catch {
    return undefined;
  }
}

/** Also of a body that is cut off, since an API server writes the request's UID before its objects. */
export function uidIn(body: string): string | undefined {
  try {
    return fields.shape.uid.parse(JSON.parse(body).request.uid);
  } catch {
    return body.match(/"request":\{"uid":"([\w-]{1,64})"/)?.[1];
  }
}

export const reviewOf = (uid: string, { refusal, patch }: AdmissionAnswer) => ({
  apiVersion: "admission.k8s.io/v1",
  kind: "AdmissionReview",
  response: {
    uid,
    allowed: !refusal,
    status: refusal ? { code: 403, message: refusal } : undefined,
    ...(patch?.length && { patchType: "JSONPatch", patch: Buffer.from(JSON.stringify(patch)).toString("base64") }),
  },
});
