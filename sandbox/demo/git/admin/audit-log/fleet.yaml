defaultNamespace: audit
helm:
  releaseName: audit-log
