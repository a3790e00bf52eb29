{{- if ne .Values.mode "guard" }}
{{- $roles := dict "viewer" (list "view") "reviewer" (list "view" "review") "approver" (list "view" "decide") "freeze-breaker" (list "view" "break-freeze") "restorer" (list "view" "restore") "drift-manager" (list "view" "revert-drift" "accept-drift" "take-into-git") "admin" (list "view" "review" "decide" "break-freeze" "restore" "change-policy" "revert-drift" "accept-drift" "take-into-git") }}
{{- range $name, $verbs := $roles }}
---
# For people. The dashboard asks the API server about these verbs, which allow nothing through kubectl.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "holdfast.clusterMetadata" (list $ $name) | nindent 2 }}
rules:
  - apiGroups: [holdfast.internal]
    resources: [workspaces]
    verbs: {{ toJson $verbs }}
{{- end }}
{{- end }}
