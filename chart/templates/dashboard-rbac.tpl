{{- if ne .Values.mode "guard" }}
{{- include "holdfast.account" (list . "dashboard") }}
rules:
  {{- include "holdfast.readingRules" . | nindent 2 }}
  # Seeing an edit at once. A bundle may deploy any kind to the local cluster, and this shows no more than a list does.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [watch]
  # Who a visitor is, and what they may do. Neither stores anything.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- if eq .Values.mode "full" }}
  # A decision and the plans that it was made on. A hold is only a dry run, to probe the gate.
  - apiGroups: [holdfast.internal]
    resources: [decisions, plansets, holds]
    verbs: [create]
  # Reviews, of which it keeps the newest.
  - apiGroups: [holdfast.internal]
    resources: [reviews]
    verbs: [create, patch, delete]
  # An action on drift, and then the outcome of a revert.
  - apiGroups: [holdfast.internal]
    resources: [driftactions]
    verbs: [create, patch]
  # Telling the gate of new drift.
  - apiGroups: [holdfast.internal]
    resources: [driftnotices]
    verbs: [create, update, delete]
  # A block is acknowledged once it is on the hold, where it races with the gate's clearance.
  - apiGroups: [holdfast.internal]
    resources: [holds, upgradeholds]
    verbs: [update]
  # Seeing that the gate lives, without a probe.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [holdfast-gate]
    verbs: [list, watch]
  # Saving and deleting the gate's policy, and that of a guard on the local cluster.
  - apiGroups: [holdfast.internal]
    resources: [gatepolicies, guardpolicies]
    verbs: [create, update, delete]
  # Deciding for that guard.
  - apiGroups: [holdfast.internal]
    resources: [attempts]
    verbs: [create, update]
  - apiGroups: [holdfast.internal]
    resources: [approvals]
    verbs: [create, delete]
  # Extending a recovery point of the local cluster, and asking for its end.
  - apiGroups: [holdfast.internal]
    resources: [recoverypoints]
    verbs: [update]
  {{- if or .Values.dashboard.restoreOnLocalCluster .Values.dashboard.revertOnLocalCluster }}
  {{- include "holdfast.recoveryRules" . | nindent 2 }}
  {{- end }}
  {{- if .Values.dashboard.restoreOnLocalCluster }}
  # A point can hold objects of any CRD, and a swap deletes a claim, its pods or a Secret.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [update, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims, pods]
    verbs: [delete]
  {{- end }}
  {{- if .Values.dashboard.revertOnLocalCluster }}
  # A revert changes, makes or deletes whatever a bundle deploys.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [create, patch, delete]
  # It writes as the account that Fleet deploys the bundle with.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [impersonate]
  {{- end }}
  {{- if .Values.dashboard.rescueOnLocalCluster }}
  # A rescue marks Helm's records.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [update]
  {{- end }}
  {{- end }}
{{- end }}
