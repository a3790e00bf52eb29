defaultNamespace: telemetry
helm:
  releaseName: forwarder
