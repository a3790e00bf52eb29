apiVersion: v1
kind: ConfigMap
metadata:
  name: banners
data:
  top: The new collection is here
  footer: Subscribe to our newsletter
