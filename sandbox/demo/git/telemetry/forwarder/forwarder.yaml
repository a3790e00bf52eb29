apiVersion: v1
kind: ConfigMap
metadata:
  name: forwarder
data:
  endpoint: metrics.example.com:4317
  flushSeconds: "60"
