defaultNamespace: status-page
helm:
  releaseName: status-page
