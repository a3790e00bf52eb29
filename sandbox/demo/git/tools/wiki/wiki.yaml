apiVersion: apps/v1
kind: Deployment
metadata:
  name: wiki
spec:
  selector:
    matchLabels: { app: wiki }
  template:
    metadata:
      labels: { app: wiki }
    spec:
      containers:
        - name: wiki
          image: example/wiki:2.5.0
          volumeMounts: [{ name: data, mountPath: /srv/pages }]
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: wiki-pages }
---
apiVersion: v1
kind: Service
metadata:
  name: wiki
  labels: { app: wiki }
spec:
  selector: { app: wiki }
  ports: [{ name: main, port: 80 }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: wiki-pages
  annotations:
    sandbox.holdfast.internal/used: 180Mi
    sandbox.holdfast.internal/backup-age-hours: "1"
spec:
  storageClassName: longhorn
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 2Gi
