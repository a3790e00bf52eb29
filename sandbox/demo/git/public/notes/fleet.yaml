defaultNamespace: notes
helm:
  releaseName: notes
