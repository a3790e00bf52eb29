defaultNamespace: shop
helm:
  releaseName: shop
dependsOn:
  - name: platform-monitoring-crd
  - name: platform-longhorn-crd
  - name: platform-cert-manager
targetCustomizations:
  - name: second-site
    clusterName: prod-2
    helm:
      values: { uploadsUsed: 12Gi }
