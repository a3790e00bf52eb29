{{- $role := include "holdfast.webhook" . }}
{{- if $role }}
{{- $namespace := .Release.Namespace }}
{{- $install := list
  (printf "--service=%s/holdfast-%s" $namespace $role)
  (printf "--cert-secret=%s/holdfast-%s" $namespace $role)
  (printf "--once=%d" (int .Values.webhook.registration))
  "--wait=120" }}
{{- if eq $role "gate" }}
{{- range list "dashboard" "gate" "gate-installer" }}
{{- $install = append $install (printf "--trust=%s/holdfast-%s" $namespace .) }}
{{- end }}
{{- range .Values.gate.trustedAccounts }}{{ $install = append $install (printf "--trust=%s" .) }}{{ end }}
{{- if .Values.gate.holdAgents }}{{ $install = append $install "--hold-agents" }}{{ end }}
{{- with .Values.gate.ownBundle }}{{ $install = append $install (printf "--own-bundle=%s" .) }}{{ end }}
{{- else }}
{{- range .Values.guard.agentNamespaces }}{{ $install = append $install (printf "--agent-namespace=%s" .) }}{{ end }}
{{- end }}
{{- range $action, $job := dict
  "install" (dict "on" "post-install,post-upgrade,post-rollback" "args" $install "retries" 1)
  "remove" (dict "on" "pre-delete" "args" (list) "retries" 0) }}
{{- $component := list $ (printf "%s-%s" $role $action) }}
---
# The webhook and the CRDs are no part of the release. So no upgrade undoes a lift, and no uninstall takes the history.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "holdfast.metadata" $component | nindent 2 }}
  annotations:
    helm.sh/hook: {{ $job.on }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: {{ $job.retries }}
  template:
    metadata:
      labels:
        {{- include "holdfast.selector" $component | nindent 8 }}
    spec:
      {{- include "holdfast.pod" (list $ (printf "%s-installer" $role)) | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "holdfast.container" $ | nindent 10 }}
          args: {{ toJson (concat (list $role $action) $job.args) }}
          resources:
            requests: { cpu: 50m, memory: 128Mi }
{{- end }}
{{- end }}
