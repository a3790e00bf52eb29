apiVersion: apps/v1
kind: Deployment
metadata:
  name: longhorn-ui
spec:
  selector:
    matchLabels: { app: longhorn-ui }
  template:
    metadata:
      labels: { app: longhorn-ui }
    spec:
      containers:
        - name: longhorn-ui
          image: longhornio/longhorn-ui:{{ .Chart.AppVersion }}
---
apiVersion: v1
kind: Service
metadata:
  name: longhorn-frontend
  labels: { app: longhorn-ui }
spec:
  selector: { app: longhorn-ui }
  ports: [{ name: main, port: 80 }]
