{{- if ne .Values.mode "guard" }}
{{- $args := list (printf "--public-url=%s" .Values.publicUrl) }}
{{- range $name, $value := .Values.signIn.oidc }}
{{- if and $value $.Values.signIn.oidc.issuer }}
{{- $args = append $args (printf "--oidc-%s=%s" (kebabcase $name) $value) }}
{{- end }}
{{- end }}
{{- if or .Values.signIn.token .Values.signIn.rancherUrl }}{{ $args = append $args "--token-sign-in" }}{{ end }}
{{- with .Values.signIn.rancherUrl }}{{ $args = append $args (printf "--rancher-url=%s" .) }}{{ end }}
{{- if eq .Values.mode "read-only" }}{{ $args = append $args "--read-only" }}{{ end }}
{{- $secretEnv := dict "HOLDFAST_SESSION_KEY" "sessionKey" }}
{{- if .Values.signIn.oidc.issuer }}{{ $_ := set $secretEnv "HOLDFAST_OIDC_CLIENT_SECRET" "oidcClientSecret" }}{{ end }}
{{- include "holdfast.server" (list . "dashboard" (dict "port" 4680 "servicePort" 80 "args" $args "secretEnv" $secretEnv)) }}
{{- if .Values.ingress.enabled }}
{{- $host := (urlParse .Values.publicUrl).hostname }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "holdfast.metadata" (list . "dashboard") | nindent 2 }}
  {{- /* ingress-nginx allows 1 MB and 60 seconds, which a review exceeds. Other controllers ignore these. */}}
  {{- $limits := dict "nginx.ingress.kubernetes.io/proxy-body-size" "32m" "nginx.ingress.kubernetes.io/proxy-read-timeout" "300" }}
  annotations: {{ toJson (mergeOverwrite $limits (.Values.ingress.annotations | default dict)) }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - { hosts: [{{ quote $host }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: holdfast-dashboard, port: { name: main } }
{{- end }}
{{- end }}
