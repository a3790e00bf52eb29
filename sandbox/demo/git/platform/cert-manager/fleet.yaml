defaultNamespace: cert-manager
helm:
  releaseName: cert-manager
