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
{{- if kindIs "bool" .Values.gate.observe }}{{ $install = append $install (ternary "--observe" "--enforce" .Values.gate.observe) }}{{ end }}
{{- if .Values.gate.holdAgents }}{{ $install = append $install "--hold-agents" }}{{ end }}
{{- with .Values.gate.ownBundle }}{{ $install = append $install (printf "--own-bundle=%s" .) }}{{ end }}
{{- else }}
{{- range .Values.guard.agentNamespaces }}{{ $install = append $install (printf "--agent-namespace=%s" .) }}{{ end }}
{{- end }}
{{- range $action, $job := dict
  "install" (dict "on" "post-install,post-upgrade,post-rollback" "args" (concat (list $role "install") $install) "retries" 1)
  "remove" (dict "on" "pre-delete" "args" (list $role "remove") "retries" 0) }}
---
# The webhook and the CRDs are no part of the release. So no upgrade undoes a lift, and no uninstall takes the history.
{{ include "holdfast.job" (list $ (printf "%s-%s" $role $action) (set $job "account" (printf "holdfast-%s-installer" $role))) }}
{{- end }}
{{- end }}
