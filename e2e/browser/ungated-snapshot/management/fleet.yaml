# A fleet with no gate, in which the cluster store-1 has lost the label that its bundle targets.
apiVersion: fleet.cattle.io/v1alpha1
kind: Cluster
metadata: { name: store-1, namespace: fleet-default, uid: cluster-1 }
status: { namespace: cluster-store-1 }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: Bundle
metadata: { name: till, namespace: fleet-default, uid: bundle-1 }
spec:
  targets:
    - clusterSelector: { matchLabels: { env: prod } }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  name: till
  namespace: cluster-store-1
  uid: deployment-1
  labels:
    fleet.cattle.io/bundle-name: till
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: store-1
    fleet.cattle.io/cluster-namespace: fleet-default
spec:
  deploymentID: s-1:1
  options: { defaultNamespace: shop }
status:
  appliedDeploymentID: s-1:1
  release: shop/till:1
  resources:
    - { apiVersion: apps/v1, kind: Deployment, namespace: shop, name: till }
