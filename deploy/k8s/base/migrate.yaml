# Migrates the store, sets the services' database roles and declares the streams. Until it has
# run, new pods exit and are restarted, and the old ones keep working.
apiVersion: batch/v1
kind: Job
metadata:
  name: evenhand-migrate
  labels: {app.kubernetes.io/name: evenhand}
spec:
  backoffLimit: 10
  # A Job cannot be changed, so this one removes itself to make way for the next release's.
  ttlSecondsAfterFinished: 300
  template:
    metadata:
      labels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: Never
      containers:
        - name: evenhand
          args: [migrate]
          envFrom:
            - configMapRef: {name: evenhand}
            - secretRef: {name: evenhand-migrate}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
