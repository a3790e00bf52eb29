defaultNamespace: reports
helm:
  releaseName: reports
  values: { keepDays: 730 }
