apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  selector:
    matchLabels: { app: checkout }
  template:
    metadata:
      labels: { app: checkout }
    spec:
      hostNetwork: false
      containers:
        - name: checkout
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          ports: [{ name: http, containerPort: 8080 }]
          env:
            - { name: CURRENCY, value: {{ .Values.currency }} }
            - { name: LOG_LEVEL, value: {{ .Values.logLevel }} }
            - { name: DATABASE_HOST, value: {{ .Values.database.host }} }
          envFrom: [{ secretRef: { name: checkout-payments } }]
          resources:
            limits: { cpu: 1000m, memory: 1024Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
spec:
  selector: { app: checkout }
  ports: [{ name: http, port: 80, targetPort: http }]
---
apiVersion: v1
kind: Secret
metadata:
  name: checkout-payments
data:
  apiKey: {{ .Values.payments.apiKey | b64enc }}
  merchant: {{ .Values.payments.merchant | b64enc }}
  databasePassword: {{ .Values.database.password | b64enc }}
