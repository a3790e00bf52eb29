defaultNamespace: cattle-monitoring-system
helm:
  releaseName: rancher-monitoring-crd
