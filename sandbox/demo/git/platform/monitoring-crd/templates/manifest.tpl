apiVersion: v1
kind: ConfigMap
metadata:
  name: rancher-monitoring-crd-manifest
data:
  crd-manifest.yaml: |
    {{- range $kind, $plural := .Values.kinds }}
    ---
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: {{ $plural }}.monitoring.coreos.com
    spec:
      group: monitoring.coreos.com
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
