{{- $role := include "holdfast.webhook" . }}
{{- if $role }}
{{- $isGate := eq $role "gate" }}
{{- $installer := list . (printf "%s-installer" $role) }}
{{- include "holdfast.account" $installer }}
rules:
  # Defining the records.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      {{- range ternary (list "holds" "upgradeholds" "decisions" "plansets" "bundledeletions" "gatepolicies" "auditentries" "notifications") (list "attempts" "approvals" "guardpolicies") $isGate }}
      - {{ . }}.holdfast.internal
      {{- end }}
      - recoverypoints.holdfast.internal
      - recoveryparts.holdfast.internal
    verbs: [create, patch]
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
  - apiGroups: [holdfast.internal]
    resources: [upgradeholds]
    verbs: [list]
  # Finding the workspaces, and labelling them.
  - apiGroups: [fleet.cattle.io]
    resources: [gitrepos, helmops, bundles, bundledeployments, clusters, clustergroups, bundlenamespacemappings]
    verbs: [list]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, patch]
  # Waking the Bundles of held upgrades, after a removal.
  - apiGroups: [fleet.cattle.io]
    resources: [bundles]
    verbs: [patch]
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
