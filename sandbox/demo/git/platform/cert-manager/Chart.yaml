apiVersion: v2
name: cert-manager
version: 1.7.1
appVersion: v1.7.1
