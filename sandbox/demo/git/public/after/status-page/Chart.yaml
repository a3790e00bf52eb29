apiVersion: v2
name: status-page
version: 0.8.1
appVersion: 0.8.1
