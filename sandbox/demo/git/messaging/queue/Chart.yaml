apiVersion: v2
name: queue
version: 1.2.0
appVersion: 2.10.22
