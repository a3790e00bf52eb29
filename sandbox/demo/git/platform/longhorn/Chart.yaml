apiVersion: v2
name: longhorn
version: 1.2.4
appVersion: v1.2.4
