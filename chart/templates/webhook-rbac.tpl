{{- $role := include "holdfast.webhook" . }}
{{- if $role }}
{{- include "holdfast.account" (list . $role) }}
rules:
  {{- include "holdfast.recoveryRules" . | nindent 2 }}
  {{- if eq $role "gate" }}
  {{- include "holdfast.readingRules" . | nindent 2 }}
  # Its records, and dropping those that are past their retention. It cannot make a decision or change a policy.
  - apiGroups: [holdfast.internal]
    resources: [holds, upgradeholds, plansets, bundledeletions, notifications]
    verbs: [create, update, patch, delete]
  - apiGroups: [holdfast.internal]
    resources: [auditentries]
    verbs: [create, delete]
  - apiGroups: [holdfast.internal]
    resources: [decisions, driftactions, attempts]
    verbs: [delete]
  # Telling a guard on the local cluster what may go.
  - apiGroups: [holdfast.internal]
    resources: [approvals]
    verbs: [create, delete]
  # Copying volumes of the local cluster first, when an approver asks for that.
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [create]
  - apiGroups: [velero.io]
    resources: [backups]
    verbs: [create]
  # Its copies of what is deployed on clusters that it cannot read.
  - apiGroups: [fleet.cattle.io]
    resources: [contents]
    verbs: [create, delete]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [holdfast-applied-options]
    verbs: [create, patch, delete]
  # Pausing and keeping, waking a Bundle, letting a deleted one go, and labelling workspaces.
  - apiGroups: [fleet.cattle.io]
    resources: [bundledeployments, bundles, gitrepos, helmops]
    verbs: [patch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [patch]
  # Carrying out a deletion that was approved or is routine.
  - apiGroups: [fleet.cattle.io]
    resources: [bundledeployments, clusters, gitrepos, helmops]
    verbs: [delete]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [delete]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      {{- range list "bundledeployments" "bundlenamespacemappings" "bundles" "clustergroups" "clusterregistrations" "clusterregistrationtokens" "clusters" "contents" "gitreporestrictions" "gitrepos" "helmops" "imagescans" "policies" "schedules" }}
      - {{ . }}.fleet.cattle.io
      {{- end }}
    verbs: [delete]
  # Changing the key in its path, and the certificates to trust. It cannot register itself.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [holdfast-gate]
    verbs: [update]
  {{- else }}
  # Counting what is in use, and planning an uninstall from Helm's record.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list]
  # Recording refusals, dropping old ones and approvals that have expired, and following the policy.
  - apiGroups: [holdfast.internal]
    resources: [attempts]
    verbs: [watch, create, update, delete]
  - apiGroups: [holdfast.internal]
    resources: [approvals]
    verbs: [watch, delete]
  - apiGroups: [holdfast.internal]
    resources: [guardpolicies]
    verbs: [watch]
  # Seeing when a recovery point is due to end.
  - apiGroups: [holdfast.internal]
    resources: [recoverypoints]
    verbs: [watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [watch]
  # Knowing its path, and changing the key in it and the certificates to trust. It cannot register itself.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    verbs: [watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [holdfast-guard]
    verbs: [update]
  # Being sent what a policy's rules name.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [holdfast-guard-rules]
    verbs: [create, patch, delete]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "holdfast.metadata" (list . $role) | nindent 2 }}
rules:
  # Choosing the replica that acts.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [holdfast-{{ $role }}]
    verbs: [get, update]
  # Making and renewing its certificate.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [holdfast-{{ $role }}]
    verbs: [get, update]
---
{{ include "holdfast.binding" (list . $role "Role") }}
{{- end }}
