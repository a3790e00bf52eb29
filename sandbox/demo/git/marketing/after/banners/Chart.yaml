apiVersion: v2
name: banners
version: 1.1.0
