apiVersion: v2
name: reports
version: 1.4.0
appVersion: 1.4.0
