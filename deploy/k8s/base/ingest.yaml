apiVersion: apps/v1
kind: Deployment
metadata:
  name: evenhand-ingest
  labels: {app.kubernetes.io/name: evenhand, evenhand/serves: "true"}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: ingest}
  template:
    metadata:
      labels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: ingest}
    spec:
      containers:
        - name: evenhand
          args: [serve, ingest]
          envFrom:
            - configMapRef: {name: evenhand}
            - secretRef: {name: evenhand-ingest}
            - secretRef: {name: evenhand-tokens}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: evenhand-ingest
  labels: {app.kubernetes.io/name: evenhand}
spec:
  selector: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: ingest}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: evenhand-ingest
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: ingest}
