defaultNamespace: banners
helm:
  releaseName: banners
