# Merged into the five services' Deployments.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  template:
    spec:
      # The pause below, 10 s for open requests and EVENHAND_DRAIN_SECONDS (25), with room to spare.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: evenhand}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: evenhand
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
            failureThreshold: 60
          # A restart mends neither the broker nor the store, so only readiness looks at them.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 10
            timeoutSeconds: 8
          lifecycle:
            # Requests keep arriving until the Gateway has heard that the pod is going.
            preStop:
              exec: {command: [sleep, "5"]}
