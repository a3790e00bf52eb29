apiVersion: apps/v1
kind: Deployment
metadata:
  name: proxy
spec:
  selector:
    matchLabels: { app: proxy }
  template:
    metadata:
      labels: { app: proxy }
    spec:
      containers:
        - name: proxy
          image: example/proxy:3.2.0
          # No container runs in the sandbox, so this plays a bug in the new image.
          command: ["false"]
