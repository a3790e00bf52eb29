defaultNamespace: proxy
helm:
  releaseName: proxy
