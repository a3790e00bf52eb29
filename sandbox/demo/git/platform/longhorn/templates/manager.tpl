apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: longhorn-manager
spec:
  selector:
    matchLabels: { app: longhorn-manager }
  template:
    metadata:
      labels: { app: longhorn-manager }
    spec:
      containers:
        - name: longhorn-manager
          image: longhornio/longhorn-manager:{{ .Chart.AppVersion }}
          command: [longhorn-manager, -d, daemon]
      serviceAccountName: longhorn-service-account
---
apiVersion: v1
kind: Service
metadata:
  name: longhorn-backend
  labels: { app: longhorn-manager }
spec:
  selector: { app: longhorn-manager }
  ports: [{ name: main, port: 9500 }]
