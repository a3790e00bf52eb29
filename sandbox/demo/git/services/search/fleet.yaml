defaultNamespace: search
helm:
  releaseName: search
diff:
  comparePatches:
    # Meant for the autoscaler, and dead: operations need a name and a namespace.
    - apiVersion: apps/v1
      kind: Deployment
      operations:
        - { op: remove, path: /spec/replicas }
