apiVersion: v2
name: postgres
version: 2.3.1
appVersion: "16.6"
