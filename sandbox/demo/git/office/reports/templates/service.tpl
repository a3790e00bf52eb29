apiVersion: v1
kind: Service
metadata:
  name: reports
spec:
  selector: { app: reports }
  ports: [{ name: main, port: 80 }]
