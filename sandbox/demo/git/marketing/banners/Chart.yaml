apiVersion: v2
name: banners
version: 1.0.0
