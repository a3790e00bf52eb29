{{- $stored := lookup "v1" "Secret" .Release.Namespace "notes" }}
apiVersion: v1
kind: Secret
metadata:
  name: notes
data:
  password: {{ if $stored }}{{ $stored.data.password }}{{ else }}{{ randAlphaNum 20 | b64enc }}{{ end }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: notes-data
spec:
  storageClassName: disk
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: notes
spec:
  selector:
    matchLabels: { app: notes }
  template:
    metadata:
      labels: { app: notes }
    spec:
      containers:
        - name: notes
          image: example/notes:1.4.0
          envFrom: [{ secretRef: { name: notes } }]
          volumeMounts: [{ name: data, mountPath: /srv/notes }]
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: notes-data }
