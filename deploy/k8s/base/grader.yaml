apiVersion: apps/v1
kind: Deployment
metadata:
  name: evenhand-grader
  labels: {app.kubernetes.io/name: evenhand, evenhand/serves: "true"}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: grader}
  template:
    metadata:
      labels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: grader}
    spec:
      containers:
        - name: evenhand
          args: [serve, grader]
          envFrom:
            - configMapRef: {name: evenhand}
            - secretRef: {name: evenhand-grader}
            - secretRef: {name: evenhand-model}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {cpu: "1", memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: evenhand-grader
  labels: {app.kubernetes.io/name: evenhand}
spec:
  selector: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: grader}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: evenhand-grader
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: evenhand, app.kubernetes.io/component: grader}
