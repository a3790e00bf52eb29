import { byFields, hasFinalizer, hasLabels } from "../conditions";
import { changed, wasSet } from "../edit-rules";
import { hasBelow, valuesAt } from "../fields";
import type { OperatedResource, OperatorKind } from "../types";

/** Every provider and every platform team has groups of its own, so these are known by their finalizers and fields. */

const DOCS = "https://github.com/crossplane/docs/blob/master/content/v1.20/concepts";

const hasAny = ({ fields }: OperatedResource, ...parents: string[]) =>
  Boolean(fields && parents.some((parent) => hasBelow(fields, parent)));

/** As `ShouldDelete` in crossplane-runtime's `pkg/reconciler/managed`: of the two policies, one that is not the default wins. */
const deletesExternal = byFields((fields) => {
  const actions = valuesAt(fields, /^spec\.managementPolicies\[/);
  const isDefault = !actions.length || actions.includes("*");
  return isDefault ? fields.get("spec.deletionPolicy") !== "Orphan" : actions.includes("Delete");
});

const CHECK_FIRST = "Check in the provider's manual what this change does, and approve.";

export const CROSSPLANE: OperatorKind[] = [
  {
    operator: "Crossplane",
    link: `${DOCS}/managed-resources.md`,
    is: (subject) =>
      hasFinalizer(/^finalizer\.managedresource\.crossplane\.io$/)(subject) || hasAny(subject, "spec.forProvider"),
    destroys: { what: "the external resource", when: deletesExternal },
    edits: [
      changed(
        /^(metadata\.annotations\.crossplane\.io\/external-name|spec\.providerConfigRef\.name)$/,
        {
          risk: "unknown",
          text: "It may then stand for another external resource, which Crossplane makes empty if there is none.",
          fix: "Keep the old value, or check that the new one leads to the same resource.",
        },
        ({ field, from, to }) => !field.startsWith("spec.") || (from ?? "default") !== (to ?? "default"),
      ),
      changed(/^spec\.forProvider\.(?!(tags|labels|userLabels|description)\b)/, {
        risk: "unknown",
        text: "What that does to the external resource is up to its provider.",
        fix: CHECK_FIRST,
      }),
      changed(
        /^spec\.writeConnectionSecretToRef\./,
        { risk: "unknown", text: "The old Secret is no longer kept up to date.", fix: "Move its users first." },
        wasSet,
      ),
    ],
  },
  {
    operator: "Crossplane",
    link: `${DOCS}/claims.md`,
    // A claim, or a composite. A composite owns what it composed, and each of those has its own policy.
    is: (subject) =>
      hasFinalizer(/^(finalizer|composite)\.apiextensions\.crossplane\.io$/)(subject) ||
      hasAny(
        subject,
        "spec.compositionRef",
        "spec.compositionSelector",
        "spec.compositeDeletePolicy",
        "spec.crossplane",
      ),
    applies: {
      selects:
        ({ object: { metadata } }) =>
        (it) =>
          hasLabels(it, {
            "crossplane.io/claim-name": metadata.name,
            "crossplane.io/claim-namespace": metadata.namespace,
          }),
    },
    edits: [
      changed(/^spec\.(?!compositeDeletePolicy$)/, {
        risk: "unknown",
        text: "Its Composition may then change or delete the resources that it made.",
        fix: "Compare both versions with `crossplane render`, and approve.",
      }),
    ],
  },
];
