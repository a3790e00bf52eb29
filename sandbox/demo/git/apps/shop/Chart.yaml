apiVersion: v2
name: shop
version: 4.12.1
appVersion: 4.12.1
