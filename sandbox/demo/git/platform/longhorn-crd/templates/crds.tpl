{{- range $kind, $plural := .Values.kinds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ $plural }}.longhorn.io
spec:
  group: longhorn.io
  scope: Namespaced
  names:
    kind: {{ $kind }}
    plural: {{ $plural }}
  versions:
    - name: v1beta2
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
{{- end }}
