{{- $role := include "holdfast.webhook" . }}
{{- if $role }}
{{- $isGate := eq $role "gate" }}
{{- $installer := list . (printf "%s-installer" $role) }}
{{- include "holdfast.account" $installer }}
rules:
  # Defining the records, and keeping a trial through a lift.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      {{- range ternary (list "holds" "upgradeholds" "decisions" "plansets" "bundledeletions" "reviews" "gatepolicies" "auditentries" "notifications" "driftactions" "driftnotices") (list "attempts" "approvals" "guardpolicies") $isGate }}
      - {{ . }}.holdfast.internal
      {{- end }}
      - recoverypoints.holdfast.internal
      - recoveryparts.holdfast.internal
    verbs: [{{ if $isGate }}get, {{ end }}create, patch]
  # Registering the webhook, and removing it.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations{{ if $isGate }}, mutatingwebhookconfigurations{{ end }}]
    resourceNames: [holdfast-{{ $role }}, holdfast-{{ $role }}-probe{{ if not $isGate }}, holdfast-guard-rules{{ end }}]
    verbs: [get, create, update, patch, delete]
  # Probing it by a dry run, and listing what a removal would release.
  - apiGroups: [holdfast.internal]
    resources: [{{ ternary "holds" "attempts" $isGate }}]
    verbs: [create, list]
  # Checking that the webhook which answers serves this cluster.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  {{- if $isGate }}
  # Saying what is held, blocked or only observed.
  - apiGroups: [holdfast.internal]
    resources: [upgradeholds, decisions, gatepolicies]
    verbs: [list]
  # Finding the workspaces, and labelling them.
  - apiGroups: [fleet.cattle.io]
    resources: [gitrepos, helmops, bundles, bundledeployments, clusters, clustergroups, bundlenamespacemappings]
    verbs: [list]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, patch]
  # Having Fleet write what was held, and taking the gate's marks off, after a removal. It deletes no deployment.
  - apiGroups: [fleet.cattle.io]
    resources: [bundles, bundledeployments]
    verbs: [patch]
  # Reading Fleet's version, on which the targets of a Bundle depend.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [fleet-controller]
    verbs: [list]
  # Deleting the gate's copies, after a removal.
  - apiGroups: [fleet.cattle.io]
    resources: [contents]
    verbs: [list, delete]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [holdfast-applied-options]
    verbs: [delete]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "holdfast.metadata" $installer | nindent 2 }}
rules:
  # Reading the certificate to trust, and noting that the webhook was once registered.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [holdfast-{{ $role }}]
    verbs: [get, patch]
---
{{ include "holdfast.binding" (append $installer "Role") }}
{{- end }}
