apiVersion: v2
name: holdfast
description: Holdfast's dashboard and gate for a Fleet management cluster, or its guard for any cluster
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.21.0-0"
