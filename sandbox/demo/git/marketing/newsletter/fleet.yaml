defaultNamespace: newsletter
helm:
  releaseName: newsletter
