apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: rancher-monitoring-prometheus
spec:
  retention: 10d
  serviceMonitorSelector: {}
