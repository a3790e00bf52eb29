apiVersion: v1
kind: ServiceAccount
metadata:
  name: checkout-migrator
  annotations:
    helm.sh/hook: pre-install, pre-upgrade
    helm.sh/hook-weight: "-5"
automountServiceAccountToken: false
---
apiVersion: batch/v1
kind: Job
metadata:
  name: checkout-migrate
  annotations:
    helm.sh/hook: pre-install, pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation, hook-succeeded
spec:
  template:
    spec:
      serviceAccountName: checkout-migrator
      restartPolicy: Never
      containers:
        - name: migrate
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          args: [migrate]
{{- if .Values.smokeTest }}
---
apiVersion: v1
kind: Pod
metadata:
  name: checkout-smoke-test
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  containers:
    - name: smoke-test
      image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
      args: [smoke-test]
{{- end }}
