apiVersion: v2
name: reports
version: 2.0.0
appVersion: 2.0.0
