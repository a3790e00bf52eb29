apiVersion: v1
kind: ConfigMap
metadata:
  name: redirects
data:
  redirects.conf: rewrite ^/sale$ /offers permanent;
