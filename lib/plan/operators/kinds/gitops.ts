import type { KubeObject } from "@/lib/kube/object";
import { byFields, hasFinalizer, hasLabels, kinds, unless } from "../conditions";
import { changed } from "../edit-rules";
import { type Fields, hasBelow } from "../fields";
import { isFromHelm } from "../made";
import type { EditRule, OperatedResource, OperatorKind, OperatorSelector } from "../types";

const ARGO = "https://github.com/argoproj/argo-cd/blob/master/docs";
const HELM_CONTROLLER = "https://github.com/k3s-io/helm-controller/blob/master/pkg/controllers/chart/chart.go";
const REVIEW = "Review what it will apply, and approve.";

const markedByFlux =
  (group: string) =>
  ({ object: { metadata } }: OperatedResource): OperatorSelector =>
  (it) =>
    hasLabels(it, { [`${group}/name`]: metadata.name, [`${group}/namespace`]: metadata.namespace });

const isKeptByHelm = ({ metadata }: KubeObject) => metadata.annotations?.["helm.sh/resource-policy"] === "keep";

/** Flux takes these as labels or as annotations. */
const isSparedByFlux = ({ metadata }: KubeObject) =>
  [metadata.labels, metadata.annotations].some((marks) =>
    ["prune", "reconcile"].some((key) => /^disabled$/i.test(marks?.[`kustomize.toolkit.fluxcd.io/${key}`] ?? "")),
  );

function prunesOnDeletion(fields: Fields) {
  const policy = fields.get("spec.deletionPolicy") ?? "MirrorPrune";
  return (
    !fields.get("spec.suspend") && (policy === "MirrorPrune" ? fields.get("spec.prune") === true : policy !== "Orphan")
  );
}

/** Argo CD marks by an annotation since version 3, and by a label before. It installs no Helm releases. */
function markedByArgo({ object: { metadata } }: OperatedResource): OperatorSelector {
  const names = [metadata.name, `${metadata.namespace}_${metadata.name}`];
  return (it) => {
    const { annotations, labels } = it.metadata;
    const tracked = annotations?.["argocd.argoproj.io/tracking-id"]?.split(":")[0];
    const label = labels?.["argocd.argoproj.io/instance"] ?? labels?.["app.kubernetes.io/instance"];
    return names.includes(tracked ?? (isFromHelm(it) ? "" : (label ?? "")));
  };
}

/** Holdfast does not render what another controller deploys, so only a change to the `harmless` fields passes. */
const deploysAnew = (harmless: string, isActive = (_: Fields) => true): EditRule =>
  changed(
    new RegExp(`^spec\\.(?!(${harmless})\\b)`),
    { risk: "unknown", text: "Its controller then applies, and may delete, what Holdfast cannot see.", fix: REVIEW },
    (_, { after }) => isActive(after.fields),
  );

const uninstallsFirst = (pattern: RegExp): EditRule =>
  changed(
    pattern,
    {
      risk: "outage",
      text: "Flux uninstalls the release, with its claims, and installs it anew.",
      fix: "Keep the old value, or move the data first.",
    },
    ({ field, from, to }, { before, after }) => {
      const { name, namespace } = after.object.metadata;
      const target = before.fields.get("spec.targetNamespace");
      const byDefault = field === "spec.releaseName" ? (target ? `${target}-${name}` : name) : namespace;
      return isRunning(after.fields) && (from ?? byDefault) !== (to ?? byDefault);
    },
  );

const isRunning = (fields: Fields) => !fields.get("spec.suspend");
const FLUX_TIMING = "interval|retryInterval|timeout|dependsOn";

/** Without automated sync, nothing happens until a person syncs in Argo CD. */
const syncsByItself = (fields: Fields) =>
  hasBelow(fields, "spec.syncPolicy.automated") && fields.get("spec.syncPolicy.automated.enabled") !== false;

const syncTurnedOn: EditRule = ({ before, after }) => {
  const text = "turns on automated sync, which applies what Holdfast cannot see.";
  const isTurnedOn = syncsByItself(after.fields) && !syncsByItself(before.fields);
  return isTurnedOn ? [{ risk: "unknown", field: "spec.syncPolicy.automated", text, fix: REVIEW }] : [];
};

export const GITOPS: OperatorKind[] = [
  {
    operator: "Flux",
    link: "https://github.com/fluxcd/kustomize-controller/blob/main/docs/spec/v1/kustomizations.md#deletion-policy",
    is: kinds("kustomize.toolkit.fluxcd.io", "Kustomization"),
    applies: {
      selects: markedByFlux("kustomize.toolkit.fluxcd.io"),
      when: byFields(prunesOnDeletion),
      spares: isSparedByFlux,
    },
    // Pruning compares with the last revision that was applied, so turning it on deletes nothing by itself.
    edits: [deploysAnew(`${FLUX_TIMING}|prune|deletionPolicy|wait|healthChecks|healthCheckExprs`, isRunning)],
  },
  {
    operator: "Flux",
    link: "https://github.com/fluxcd/helm-controller/blob/main/internal/controller/helmrelease_controller.go",
    is: kinds("helm.toolkit.fluxcd.io", "HelmRelease"),
    applies: {
      selects: markedByFlux("helm.toolkit.fluxcd.io"),
      when: unless("spec.suspend", true),
      spares: isKeptByHelm,
    },
    edits: [
      uninstallsFirst(/^spec\.(releaseName|targetNamespace|storageNamespace)$/),
      deploysAnew(`${FLUX_TIMING}|maxHistory|chart\\.spec\\.interval|install|test|rollback|uninstall`, isRunning),
    ],
  },
  {
    operator: "Flux",
    link: "https://github.com/fluxcd/kustomize-controller/blob/main/docs/spec/v1/kustomizations.md#source-reference",
    is: kinds("source.toolkit.fluxcd.io", "GitRepository", "OCIRepository", "HelmRepository", "Bucket"),
    doubt: "What Flux deploys from it stays, and is no longer updated",
    edits: [deploysAnew(`${FLUX_TIMING}|secretRef|certSecretRef|proxySecretRef`, isRunning)],
  },
  {
    operator: "Argo CD",
    link: `${ARGO}/user-guide/app_deletion.md`,
    is: kinds("argoproj.io", "Application"),
    applies: {
      selects: markedByArgo,
      when: hasFinalizer(/^resources-finalizer\.argocd\.argoproj\.io/),
      spares: (it) =>
        isKeptByHelm(it) || /\bDelete=false\b/.test(it.metadata.annotations?.["argocd.argoproj.io/sync-options"] ?? ""),
    },
    edits: [
      syncTurnedOn,
      deploysAnew("info|revisionHistoryLimit|syncPolicy\\.(retry|automated\\.selfHeal)", syncsByItself),
    ],
  },
  {
    operator: "Argo CD",
    link: `${ARGO}/operator-manual/applicationset/Application-Deletion.md`,
    // It owns its Applications, and gives them the finalizer unless it is to preserve their resources.
    is: kinds("argoproj.io", "ApplicationSet"),
    edits: [deploysAnew("syncPolicy\\.preserveResourcesOnDeletion|strategy")],
  },
  {
    operator: "The Helm controller of K3s and RKE2",
    link: HELM_CONTROLLER,
    is: kinds("helm.cattle.io", "HelmChart"),
    applies: {
      selects:
        ({ object: { metadata }, fields }) =>
        ({ metadata: { annotations } }) =>
          annotations?.["meta.helm.sh/release-name"] === metadata.name &&
          (!fields ||
            annotations["meta.helm.sh/release-namespace"] ===
              (fields.get("spec.targetNamespace") ?? metadata.namespace)),
      when: byFields((fields) => !hasBelow(fields, "metadata.annotations.helmcharts.helm.cattle.io/unmanaged")),
      spares: isKeptByHelm,
    },
    edits: [deploysAnew("timeout|backOffLimit|jobImage")],
  },
  {
    operator: "The Helm controller of K3s and RKE2",
    link: HELM_CONTROLLER,
    is: kinds("helm.cattle.io", "HelmChartConfig"),
    doubt: "Its chart is then upgraded without these values, which Holdfast cannot see",
    edits: [deploysAnew("failurePolicy")],
  },
];
