apiVersion: v1
kind: ServiceAccount
metadata:
  name: longhorn-service-account
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: longhorn-service-account
rules:
  - apiGroups: ["", storage.k8s.io, longhorn.io]
    resources: [persistentvolumes, persistentvolumeclaims, storageclasses, csidrivers, volumes, settings]
    verbs: ["*"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: longhorn-service-account
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: longhorn-service-account }
subjects:
  - kind: ServiceAccount
    name: longhorn-service-account
    namespace: {{ .Release.Namespace }}
