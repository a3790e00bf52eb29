apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: queue
spec:
  # No longer a value. The field is immutable, so the upgrade fails where it was set.
  podManagementPolicy: OrderedReady
  selector:
    matchLabels: { app: queue }
  template:
    metadata:
      labels: { app: queue }
    spec:
      containers:
        - name: broker
          image: example/broker:{{ .Chart.AppVersion }}
