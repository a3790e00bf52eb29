apiVersion: apps/v1
kind: Deployment
metadata:
  name: sensor-gateway
spec:
  selector:
    matchLabels: { app: sensor-gateway }
  template:
    metadata:
      labels: { app: sensor-gateway }
    spec:
      containers:
        - name: sensor-gateway
          image: example/sensor-gateway:1.8.2
          volumeMounts: [{ name: data, mountPath: /var/spool/readings }]
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: readings }
---
apiVersion: v1
kind: Service
metadata:
  name: sensor-gateway
  labels: { app: sensor-gateway }
spec:
  selector: { app: sensor-gateway }
  ports: [{ name: main, port: 1883 }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: readings
spec:
  storageClassName: disk
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 8Gi
