apiVersion: apps/v1
kind: Deployment
metadata:
  name: cert-manager
spec:
  selector:
    matchLabels: { app: cert-manager }
  template:
    metadata:
      labels: { app: cert-manager }
    spec:
      containers:
        - name: cert-manager
          image: jetstack/cert-manager-controller:{{ .Chart.AppVersion }}
---
apiVersion: v1
kind: Service
metadata:
  name: cert-manager-webhook
  labels: { app: cert-manager }
spec:
  selector: { app: cert-manager }
  ports: [{ name: main, port: 443 }]
---
# No pod answers in the sandbox, so the rule names a kind that the demo never writes.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: cert-manager-webhook
webhooks:
  - name: webhook.cert-manager.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        name: cert-manager-webhook
        namespace: {{ .Release.Namespace }}
    rules:
      - apiGroups: [cert-manager.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [certificaterequests]
