import { stringify } from "yaml";
import { z } from "zod";
import { policyOf } from "@/lib/admission/guard/policy";
import { messageOf } from "@/lib/base/errors";
import { parseHelmYaml } from "@/lib/helm/yaml";
import { POLICIES, type StoredPolicy } from "@/lib/holds/guard-records";
import { objectsIn } from "@/lib/kube/documents";
import { HttpError } from "@/lib/server/http-error";
import type { GuardPolicyDeletion, PolicyRequest, PolicyText } from "@/lib/server/views/guard";
import { changeFields, deletionFields, reason } from "../policy/requests";
import { whyOnlyInGit } from "../policy/save";

const { apiVersion, kind } = POLICIES;

const FIRST_POLICY = `apiVersion: ${apiVersion}
kind: ${kind}
metadata:
  name: default
spec:
  # Names, or regular expressions between slashes. A refusal wins over a rule, and both over allowCrds.
  refuseCrds: []
  allowCrds: []
  rules: []
  # - refuse: deployments.apps
  #   named: /cert-manager/.*/
  #   whileAny: [certificates.cert-manager.io]
`;

export const policyRequest = z.object({
  cluster: z.string(),
  text: z.string(),
  name: z.string().max(253).optional().describe("Of the stored policy that was edited. The text may not rename it"),
  revision: changeFields.revision,
  reason: reason.optional(),
}) satisfies z.ZodType<PolicyRequest>;

export const policyDeletion = z.object({
  cluster: z.string(),
  name: z
    .string()
    .max(253)
    .regex(/^[a-z0-9][a-z0-9.-]*$/, "Give the name of a GuardPolicy"),
  ...deletionFields,
}) satisfies z.ZodType<GuardPolicyDeletion>;

export const textOf = (policy: StoredPolicy): PolicyText => ({
  name: policy.metadata.name,
  text: stringify({ apiVersion, kind, metadata: { name: policy.metadata.name }, spec: policy.spec }),
  revision: policy.metadata.resourceVersion,
  readOnly: whyOnlyInGit(policy),
});

/** There is always one that can be edited here. */
export function policyTexts(stored: StoredPolicy[]): PolicyText[] {
  const texts = stored.map(textOf);
  if (texts.some(({ readOnly }) => !readOnly)) return texts;
  const name = texts.some((text) => text.name === "default") ? "dashboard" : "default";
  return [...texts, { name, text: FIRST_POLICY.replace("name: default", `name: ${name}`) }];
}

function objectsOf(text: string) {
  try {
    return parseHelmYaml(text).flatMap((document) => objectsIn(document));
  } catch (error) {
    throw new HttpError(400, `The policy cannot be read: ${messageOf(error)}`);
  }
}

export function draftIn(body: unknown) {
  const { data } = policyRequest.safeParse(body);
  if (!data) throw new HttpError(400, 'Send JSON with "cluster" and "text".');
  const [object, ...others] = objectsOf(data.text);
  if (object?.kind !== kind || object.apiVersion !== apiVersion || others.length)
    throw new HttpError(400, `Give exactly one object, with apiVersion ${apiVersion}, kind ${kind} and a name.`);
  const { apiVersion: _, kind: __, metadata, spec, ...stray } = object as StoredPolicy;
  const [misplaced] = Object.keys(stray);
  if (misplaced)
    throw new HttpError(
      400,
      `The field ${misplaced} is not allowed at the top level. Move it under spec, or remove it.`,
    );
  if (data.name !== undefined && metadata.name !== data.name)
    throw new HttpError(
      400,
      `A policy cannot be renamed. Keep the name ${data.name}, or delete it and save a new one.`,
    );
  const draft: StoredPolicy = { apiVersion, kind, metadata: { name: metadata.name }, spec: spec ?? {} };
  const [problem] = policyOf([draft]).problems;
  if (problem) throw new HttpError(400, problem);
  return { ...data, draft };
}
