replicas: 2
size: 200Gi
used: 143Gi
backupAgeHours: 5
