apiVersion: v2
name: banners
version: 1.2.0
