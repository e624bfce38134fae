apiVersion: apps/v1
kind: Deployment
metadata:
  name: evenhand-reports
  labels: {app.kubernetes.io/name: evenhand, evenhand/serves: "true"}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: reports}
  template:
    metadata:
      labels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: reports}
    spec:
      containers:
        - name: evenhand
          args: [serve, reports]
          envFrom:
            - configMapRef: {name: evenhand}
            - secretRef: {name: evenhand-reports}
            - secretRef: {name: evenhand-tokens}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {cpu: "1", memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: evenhand-reports
  labels: {app.kubernetes.io/name: evenhand}
spec:
  selector: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: reports}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: evenhand-reports
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: reports}
