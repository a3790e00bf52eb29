apiVersion: apps/v1
kind: Deployment
metadata:
  name: status-page
spec:
  selector:
    matchLabels: { app: status-page }
  template:
    metadata:
      labels: { app: status-page }
    spec:
      containers:
        - name: status-page
          image: example/status-page:{{ .Chart.AppVersion }}
