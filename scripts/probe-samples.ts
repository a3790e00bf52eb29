const selector = { matchLabels: { a: "b" } };
const rule = { operations: ["CREATE"], apiGroups: ["apps"], apiVersions: ["v1"], resources: ["deployments"] };
const matchConditions = [{ name: "always", expression: "true" }];
const webhook = {
  name: "probe.holdfast.internal",
  clientConfig: { service: { namespace: "default", name: "probe" } },
  rules: [rule],
  matchConditions,
  admissionReviewVersions: ["v1"],
  sideEffects: "None",
};

/** The objects to probe inside, where an empty one will not do. */
export const SAMPLES: Record<string, Record<string, unknown>> = {
  // Without an affinity, the server discards its settings.
  Service: { spec: { sessionAffinity: "ClientIP" } },
  // No webhook is called for the kinds below, so they must be valid.
  MutatingWebhookConfiguration: { webhooks: [webhook] },
  ValidatingWebhookConfiguration: { webhooks: [webhook] },
  ValidatingAdmissionPolicy: {
    spec: {
      paramKind: { apiVersion: "v1", kind: "ConfigMap" },
      matchConstraints: { resourceRules: [rule] },
      matchConditions,
      variables: matchConditions,
      validations: [{ expression: "true" }],
      auditAnnotations: [{ key: "probe", valueExpression: "'probe'" }],
    },
  },
  ValidatingAdmissionPolicyBinding: {
    spec: { policyName: "probe", validationActions: ["Deny"], paramRef: { selector, parameterNotFoundAction: "Deny" } },
  },
};
