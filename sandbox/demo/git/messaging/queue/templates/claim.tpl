apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: queue-data
spec:
  storageClassName: disk
  accessModes: [{{ .Values.accessMode | default "ReadWriteOnce" }}]
  resources:
    requests: { storage: 5Gi }
