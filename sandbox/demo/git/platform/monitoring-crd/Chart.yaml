apiVersion: v2
name: rancher-monitoring-crd
version: 100.1.2
