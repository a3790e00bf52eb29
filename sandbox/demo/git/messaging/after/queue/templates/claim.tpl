apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: queue-data
spec:
  storageClassName: disk
  # No longer a value. The field is immutable, so the upgrade fails where it was set.
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 5Gi }
