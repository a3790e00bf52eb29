apiVersion: v2
name: longhorn-crd
version: 1.2.4
