apiVersion: v1
kind: ServiceAccount
metadata:
  name: rancher-monitoring-crd-manager
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rancher-monitoring-crd-manager
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rancher-monitoring-crd-manager
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rancher-monitoring-crd-manager }
subjects:
  - kind: ServiceAccount
    name: rancher-monitoring-crd-manager
    namespace: {{ .Release.Namespace }}
