{{- if ne .Values.mode "guard" }}
{{- $roles := dict "viewer" (list "view") "approver" (list "view" "decide") "restorer" (list "view" "restore") "admin" (list "view" "decide" "restore" "change-policy") }}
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
