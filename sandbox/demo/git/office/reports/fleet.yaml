defaultNamespace: reports
helm:
  releaseName: reports
  values: { keepDays: 365 }
