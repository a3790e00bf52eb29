apiVersion: v2
name: proxy
version: 3.1.0
