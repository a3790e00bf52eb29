{{- range $verb, $events := dict "apply" "post-install,post-upgrade" "delete" "pre-delete" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rancher-monitoring-crd-{{ $verb }}
  annotations:
    helm.sh/hook: {{ $events }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: rancher-monitoring-crd-manager
      containers:
        - name: rancher-monitoring-crd-{{ $verb }}
          image: rancher/kubectl:v1.34.3
          command: [kubectl, {{ $verb }}, -f, /etc/config/crd-manifest.yaml]
          volumeMounts: [{ name: crds, mountPath: /etc/config }]
      volumes:
        - name: crds
          configMap: { name: rancher-monitoring-crd-manifest }
{{- end }}
