paused: true
defaultNamespace: databases
helm:
  releaseName: postgres
dependsOn:
  - name: platform-monitoring-crd
  - name: platform-longhorn-crd
targetCustomizations:
  - name: second-site
    clusterName: prod-2
    helm:
      values: { replicas: 1, size: 100Gi, used: 61Gi, backupAgeHours: 220 }
