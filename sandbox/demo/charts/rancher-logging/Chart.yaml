apiVersion: v2
name: rancher-logging
version: 106.0.1
annotations:
  catalog.cattle.io/certified: rancher
  catalog.cattle.io/display-name: Logging
  catalog.cattle.io/namespace: cattle-logging-system
  catalog.cattle.io/release-name: rancher-logging
  catalog.cattle.io/ui-source-repo: rancher-charts
  catalog.cattle.io/ui-source-repo-type: cluster
