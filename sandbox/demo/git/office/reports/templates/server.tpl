apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
spec:
  selector:
    matchLabels: { app: reports }
  template:
    metadata:
      labels: { app: reports }
    spec:
      containers:
        - name: reports
          image: example/reports:{{ .Chart.AppVersion }}
          env: [{ name: KEEP_DAYS, value: {{ quote .Values.keepDays }} }]
          volumeMounts: [{ name: data, mountPath: /srv/reports }]
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: reports-archive }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: reports-archive
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 30Gi
