defaultNamespace: cattle-monitoring-system
helm:
  releaseName: rancher-monitoring
dependsOn:
  - name: platform-monitoring-crd
  - name: platform-longhorn-crd
