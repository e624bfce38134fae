# An idle pod in which to run the runbooks' commands. It has every right, so whoever may
# `kubectl exec` in this namespace can read demographics.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: evenhand-console
  labels: {app.kubernetes.io/name: evenhand}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: console}
  template:
    metadata:
      labels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: console}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: evenhand
          command: [sleep, infinity]
          env:
            - {name: EVENHAND_URL, value: "http://evenhand-monitor:8000"}
            - {name: EVENHAND_INGEST_URL, value: "http://evenhand-ingest:8000"}
          envFrom:
            - configMapRef: {name: evenhand}
            - secretRef: {name: evenhand-migrate}
            - secretRef: {name: evenhand-model}
            - secretRef: {name: evenhand-tokens}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {cpu: "2", memory: 2Gi}
