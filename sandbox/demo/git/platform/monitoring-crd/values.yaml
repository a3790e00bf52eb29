kinds:
  Prometheus: prometheuses
  PrometheusRule: prometheusrules
  ServiceMonitor: servicemonitors
