apiVersion: apps/v1
kind: Deployment
metadata:
  name: newsletter
spec:
  selector:
    matchLabels: { app: newsletter }
  template:
    metadata:
      labels: { app: newsletter }
    spec:
      containers:
        - name: newsletter
          image: example/newsletter:1.9.0
          volumeMounts: [{ name: data, mountPath: /srv/subscribers }]
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: subscribers }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: subscribers
spec:
  storageClassName: disk
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
