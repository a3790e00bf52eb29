apiVersion: v1
kind: ConfigMap
metadata:
  name: banners
data:
  top: Everything is on sale
  footer: Subscribe to our newsletter
