defaultNamespace: sensors
helm:
  releaseName: sensor-gateway
