apiVersion: holdfast.internal/v1alpha1
kind: SnapshotNote
metadata:
  name: snapshot
format: 1
gaps: []
exhaustive: true
deployedWhole: true
