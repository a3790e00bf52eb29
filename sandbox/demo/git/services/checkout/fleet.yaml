defaultNamespace: checkout
helm:
  releaseName: checkout
  values:
    image: { tag: 2.4.0 }
    currency: EUR
    logLevel: warn
    smokeTest: true
    database: { password: demo-password-two }
targetCustomizations:
  - name: second-site
    clusterName: prod-2
    helm:
      values: { currency: USD }
