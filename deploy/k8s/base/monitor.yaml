apiVersion: apps/v1
kind: Deployment
metadata:
  name: evenhand-monitor
  labels: {app.kubernetes.io/name: evenhand, evenhand/serves: "true"}
spec:
  # The monitor holds a lock in the store, so the old one must go before the new one starts.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: monitor}
  template:
    metadata:
      labels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: monitor}
    spec:
      containers:
        - name: evenhand
          args: [serve, monitor]
          envFrom:
            - configMapRef: {name: evenhand}
            - secretRef: {name: evenhand-monitor}
            - secretRef: {name: evenhand-tokens}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: evenhand-monitor
  labels: {app.kubernetes.io/name: evenhand}
spec:
  selector: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: monitor}
  ports:
    - {name: http, port: 8000, targetPort: http}
