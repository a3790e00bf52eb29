apiVersion: batch/v1
kind: Job
metadata:
  name: longhorn-uninstall
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: longhorn-service-account
      containers:
        - name: longhorn-uninstall
          image: longhornio/longhorn-manager:{{ .Chart.AppVersion }}
          command: [longhorn-manager, uninstall, --force]
