apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: { app: postgres }
  template:
    metadata:
      labels: { app: postgres }
    spec:
      containers:
        - name: postgres
          image: postgres:{{ .Chart.AppVersion }}
          volumeMounts: [{ name: data, mountPath: /var/lib/postgresql/data }]
  serviceName: postgres
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - metadata:
        name: data
        annotations:
          sandbox.holdfast.internal/used: {{ .Values.used }}
          sandbox.holdfast.internal/backup-age-hours: {{ quote .Values.backupAgeHours }}
      spec:
        storageClassName: longhorn
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: {{ .Values.size }}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
  labels: { app: postgres }
spec:
  selector: { app: postgres }
  ports: [{ name: main, port: 5432 }]
