apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cdcsink-data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
