apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
spec:
  replicas: 2
  selector:
    matchLabels: { app: storefront }
  template:
    metadata:
      labels: { app: storefront }
    spec:
      containers:
        - name: storefront
          image: example/storefront:{{ .Chart.AppVersion }}
          volumeMounts: [{ name: data, mountPath: /srv/uploads }]
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: uploads }
---
apiVersion: v1
kind: Service
metadata:
  name: storefront
  labels: { app: storefront }
spec:
  selector: { app: storefront }
  ports: [{ name: main, port: 80 }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: uploads
  annotations:
    sandbox.holdfast.internal/used: {{ .Values.uploadsUsed }}
spec:
  storageClassName: longhorn
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: storefront
spec:
  selector:
    matchLabels: { app: storefront }
  endpoints: [{ port: main }]
