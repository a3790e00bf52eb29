defaultNamespace: longhorn-system
helm:
  releaseName: longhorn
