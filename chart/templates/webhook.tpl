{{- $role := include "holdfast.webhook" . }}
{{- if $role }}
{{- $name := printf "holdfast-%s" $role }}
{{- $port := ternary 4681 4682 (eq $role "gate") }}
{{- $args := list $role "serve"
  (printf "--name=%s.%s.svc" $name .Release.Namespace)
  (printf "--cert-secret=%s/%s" .Release.Namespace $name)
  (printf "--lease-namespace=%s" .Release.Namespace)
  (printf "--dashboard-url=%s" .Values.publicUrl) }}
{{- if .Values.webhook.clientCaConfigMap }}
{{- $args = append $args "--client-ca-file=/etc/holdfast/client-ca/ca.crt" }}
{{- end }}
{{- $secretEnv := dict }}
{{- if eq $role "gate" }}
{{- $args = append $args (printf "--audit-retention-days=%d" (int .Values.gate.auditRetentionDays)) }}
{{- $secretEnv = dict "HOLDFAST_SLACK_URL" "slackUrl" "HOLDFAST_WEBHOOK_URL" "webhookUrl" }}
{{- end }}
{{- $configMaps := dict "client-ca" .Values.webhook.clientCaConfigMap }}
{{- include "holdfast.server" (list . $role (dict "port" $port "servicePort" 443 "args" $args "secretEnv" $secretEnv "configMaps" $configMaps)) }}
---
# The replicas put their certificate here, so the chart renders the same each time.
apiVersion: v1
kind: Secret
metadata:
  {{- include "holdfast.metadata" (list . $role) | nindent 2 }}
type: Opaque
{{- with .Values.webhook.apiServerCidrs }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "holdfast.metadata" (list $ $role) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "holdfast.selector" (list $ $role) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: health }]
    - ports: [{ port: main }]
      from:
        {{- range . }}
        - ipBlock: { cidr: {{ quote . }} }
        {{- end }}
{{- end }}
{{- end }}
