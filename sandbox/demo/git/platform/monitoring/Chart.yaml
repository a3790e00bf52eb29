apiVersion: v2
name: rancher-monitoring
version: 100.1.2
