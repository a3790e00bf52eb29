apiVersion: batch/v1
kind: CronJob
metadata:
  name: invoice-export
spec:
  schedule: "30 2 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: export
              image: example/invoice-export:{{ .Chart.AppVersion }}
              volumeMounts: [{ name: data, mountPath: /srv/invoices }]
          volumes:
            - name: data
              persistentVolumeClaim: { claimName: invoices }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: invoices
  annotations:
    sandbox.holdfast.internal/used: 8Gi
    sandbox.holdfast.internal/backup-age-hours: "26"
spec:
  storageClassName: longhorn
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi
