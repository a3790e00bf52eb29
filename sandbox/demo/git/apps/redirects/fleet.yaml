defaultNamespace: shop
keepResources: true
