apiVersion: apps/v1
kind: Deployment
metadata:
  name: audit-log
spec:
  selector:
    matchLabels: { app: audit-log }
  template:
    metadata:
      labels: { app: audit-log }
    spec:
      containers:
        - name: audit-log
          image: example/audit-log:0.9.4
          volumeMounts: [{ name: data, mountPath: /var/log/audit }]
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: audit-log }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: audit-log
spec:
  storageClassName: disk
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
