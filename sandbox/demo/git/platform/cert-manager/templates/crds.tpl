{{- range $kind := .Values.kinds }}
{{- $plural := printf "%ss" (lower $kind) }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ $plural }}.cert-manager.io
spec:
  group: cert-manager.io
  scope: Namespaced
  names:
    kind: {{ $kind }}
    plural: {{ $plural }}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
{{- end }}
