{{- $signIn := .Values.signIn }}
{{- if and (ne .Values.mode "guard") (not (or $signIn.oidc.issuer $signIn.token $signIn.rancherUrl)) }}
{{- fail "Set a way to sign in: signIn.oidc.issuer, signIn.token or signIn.rancherUrl." }}
{{- end }}
{{- if ne (empty $signIn.oidc.issuer) (empty $signIn.oidc.clientId) }}
{{- fail "Set both signIn.oidc.issuer and signIn.oidc.clientId, or neither." }}
{{- end }}

{{- /* An upgrade runs no delete hook, so it would leave a webhook that nothing answers. */}}
{{- range $role := without (list "gate" "guard") (include "holdfast.webhook" .) }}
{{- $name := printf "holdfast-%s" $role }}
{{- $running := lookup "apps/v1" "Deployment" $.Release.Namespace $name }}
{{- if eq (dig "metadata" "labels" "app.kubernetes.io/instance" "" $running) $.Release.Name }}
{{- if lookup "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "" $name }}
{{- fail (printf "mode: %s has no %s, and this release's is still registered. First run: holdfast %s remove" $.Values.mode $role $role) }}
{{- end }}
{{- end }}
{{- end }}
