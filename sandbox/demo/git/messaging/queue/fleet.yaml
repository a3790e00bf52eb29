defaultNamespace: queue
helm:
  releaseName: queue
targetCustomizations:
  - name: second-site
    clusterName: prod-2
    helm:
      values: { accessMode: ReadWriteMany }
