apiVersion: v2
name: status-page
version: 0.8.0
appVersion: 0.8.0
