import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import { z } from "zod";
import { policyOf } from "@/lib/guard/policy";
import { POLICIES, type StoredPolicy } from "@/lib/guard/records";
import { releaseOwning } from "@/lib/guard/releases";
import { parseHelmYaml } from "@/lib/helm/yaml";
import type { KubeClient } from "@/lib/kube/client";
import { objectsIn } from "@/lib/kube/documents";
import { hasStatus, messageOf } from "@/lib/kube/errors";
import { addressText } from "@/lib/kube/object";
import { type Saving, signed } from "@/lib/policy/save";
import type { PolicyRequest, PolicyText } from "./guard-views";
import { Refusal } from "./refusal";
import { LONGEST_REASON } from "./views";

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
  revision: z.string().optional(),
  reason: z.string().trim().max(LONGEST_REASON).optional().describe("Why, for the audit"),
}) satisfies z.ZodType<PolicyRequest>;

function whyNotHere(policy: StoredPolicy) {
  const release = releaseOwning(policy);
  return (
    release && `It comes with the release ${addressText(release)}. Change it in git, or the next deploy undoes this.`
  );
}

const textOf = (policy: StoredPolicy): PolicyText => ({
  name: policy.metadata.name,
  text: stringify({ apiVersion, kind, metadata: { name: policy.metadata.name }, spec: policy.spec }),
  revision: policy.metadata.resourceVersion,
  readOnly: whyNotHere(policy),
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
    throw new Refusal(400, `The policy cannot be read: ${messageOf(error)}`);
  }
}

export function draftIn(body: unknown) {
  const { data } = policyRequest.safeParse(body);
  if (!data) throw new Refusal(400, 'Send JSON with "cluster" and "text".');
  const [object, ...others] = objectsOf(data.text);
  if (object?.kind !== kind || object.apiVersion !== apiVersion || others.length)
    throw new Refusal(400, `Give exactly one object, with apiVersion ${apiVersion}, kind ${kind} and a name.`);
  const { apiVersion: _, kind: __, metadata, spec, ...stray } = object as StoredPolicy;
  const [misplaced] = Object.keys(stray);
  if (misplaced) throw new Refusal(400, `The field ${misplaced} belongs under spec, or nowhere.`);
  const draft: StoredPolicy = { apiVersion, kind, metadata: { name: metadata.name }, spec: spec ?? {} };
  const [problem] = policyOf([draft]).problems;
  if (problem) throw new Refusal(400, problem);
  return { ...data, draft };
}

export async function savePolicy(client: KubeClient, draft: StoredPolicy, { revision, ...signature }: Saving) {
  const stored = await client.find(POLICIES, draft.metadata);
  const readOnly = stored && whyNotHere(stored);
  if (readOnly) throw new Refusal(409, readOnly);
  const changed = new Refusal(409, `GuardPolicy ${draft.metadata.name} has changed since it was opened. Reload it.`);
  if (stored && stored.metadata.resourceVersion !== revision) throw changed;
  if (stored && isDeepStrictEqual(stored.spec, draft.spec)) return textOf(stored);
  const policy = { ...draft, metadata: signed((stored ?? draft).metadata, signature) };
  const saving = stored ? client.update(POLICIES, policy) : client.create(POLICIES, policy);
  return textOf(
    await saving.catch((error) => {
      if (hasStatus(error, 422)) throw new Refusal(400, messageOf(error));
      throw hasStatus(error, 409) ? changed : error;
    }),
  );
}
