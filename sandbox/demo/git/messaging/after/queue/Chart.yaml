apiVersion: v2
name: queue
version: 1.3.0
appVersion: 2.10.22
