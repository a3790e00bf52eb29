apiVersion: v1
kind: ConfigMap
metadata:
  name: rancher-logging
data:
  cluster: {{ .Values.global.cattle.clusterName | quote }}
  retentionDays: {{ .Values.retentionDays | quote }}
