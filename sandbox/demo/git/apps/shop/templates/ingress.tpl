apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: storefront
spec:
  tls: [{ hosts: [shop.example.com], secretName: storefront-tls }]
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: storefront, port: { number: 80 } }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: shop
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: storefront
spec:
  secretName: storefront-tls
  dnsNames: [shop.example.com]
  issuerRef: { name: shop }
