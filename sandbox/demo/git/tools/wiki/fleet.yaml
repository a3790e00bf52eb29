defaultNamespace: wiki
helm:
  releaseName: wiki
dependsOn:
  - name: platform-longhorn-crd
