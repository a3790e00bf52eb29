apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: queue
spec:
  podManagementPolicy: {{ .Values.podManagementPolicy | default "OrderedReady" }}
  selector:
    matchLabels: { app: queue }
  template:
    metadata:
      labels: { app: queue }
    spec:
      containers:
        - name: broker
          image: example/broker:{{ .Chart.AppVersion }}
