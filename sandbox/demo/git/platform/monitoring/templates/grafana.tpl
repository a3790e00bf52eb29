apiVersion: apps/v1
kind: Deployment
metadata:
  name: rancher-monitoring-grafana
spec:
  selector:
    matchLabels: { app: rancher-monitoring-grafana }
  template:
    metadata:
      labels: { app: rancher-monitoring-grafana }
    spec:
      containers:
        - name: rancher-monitoring-grafana
          image: rancher/mirrored-grafana-grafana:7.5.11
          volumeMounts: [{ name: data, mountPath: /var/lib/grafana }]
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: rancher-monitoring-grafana }
---
apiVersion: v1
kind: Service
metadata:
  name: rancher-monitoring-grafana
  labels: { app: rancher-monitoring-grafana }
spec:
  selector: { app: rancher-monitoring-grafana }
  ports: [{ name: main, port: 80 }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rancher-monitoring-grafana
  annotations:
    sandbox.holdfast.internal/used: 1400Mi
spec:
  storageClassName: longhorn
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
