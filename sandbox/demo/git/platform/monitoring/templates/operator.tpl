apiVersion: apps/v1
kind: Deployment
metadata:
  name: rancher-monitoring-operator
spec:
  selector:
    matchLabels: { app: rancher-monitoring-operator }
  template:
    metadata:
      labels: { app: rancher-monitoring-operator }
    spec:
      containers:
        - name: rancher-monitoring-operator
          image: rancher/mirrored-prometheus-operator:v0.50.0
---
apiVersion: v1
kind: Service
metadata:
  name: rancher-monitoring-operator
  labels: { app: rancher-monitoring-operator }
spec:
  selector: { app: rancher-monitoring-operator }
  ports: [{ name: main, port: 443 }]
---
# No pod answers in the sandbox, so the rule names a kind that the demo never writes.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: rancher-monitoring-admission
webhooks:
  - name: alertmanagerconfigs.monitoring.coreos.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        name: rancher-monitoring-operator
        namespace: {{ .Release.Namespace }}
    rules:
      - apiGroups: [monitoring.coreos.com]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [alertmanagerconfigs]
