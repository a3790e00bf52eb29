apiVersion: v2
name: proxy
version: 3.2.0
