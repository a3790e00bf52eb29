defaultNamespace: checkout
helm:
  releaseName: checkout
  values:
    image: { tag: 2.3.0 }
    currency: EUR
    logLevel: info
    database: { password: demo-password-one }
targetCustomizations:
  - name: second-site
    clusterName: prod-2
    helm:
      values: { currency: USD }
