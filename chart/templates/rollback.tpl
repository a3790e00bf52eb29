{{- if eq .Values.mode "read-only" }}
{{- $account := include "holdfast.rollbackAccount" . }}
# A rollback checks nothing, and runs only the hooks of the revision that it goes to. These remove the webhook of the one that
# it leaves. The account has rights only while this release has a gate or a guard, whose installer's role is then bound to it.
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ quote .Release.Namespace }}
  name: {{ $account }}
  annotations:
    helm.sh/hook: pre-rollback
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- range $role := list "gate" "guard" }}
---
{{ include "holdfast.job" (list $ (printf "%s-rollback" $role) (dict
  "on" "pre-rollback" "account" $account "retries" 0 "args" (list $role "remove" "--if-allowed"))) }}
{{- end }}
{{- end }}
