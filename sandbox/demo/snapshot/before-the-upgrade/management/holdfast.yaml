apiVersion: holdfast.internal/v1alpha1
kind: SnapshotNote
metadata:
  name: snapshot
format: 1
gaps:
  - A snapshot holds only Fleet's own objects of the management cluster
exhaustive: false
deployedWhole: true
