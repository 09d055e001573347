# Holds code/ and inbox/. Something else writes to it: fumehood only ever reads.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fumehood-files
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 100Gi }
