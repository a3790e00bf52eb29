defaultNamespace: longhorn-system
helm:
  releaseName: longhorn-crd
# At the time of the incident, Fleet did not yet spare CRDs.
deleteCRDResources: true
