apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: postgres
spec:
  selector:
    matchLabels: { app: postgres }
  endpoints: [{ port: main }]
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: postgres
spec:
  groups:
    - name: postgres
      rules: [{ alert: PostgresDown, expr: pg_up == 0, for: 2m }]
