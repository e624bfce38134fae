# Closes /metrics and the monitor's page, and gives Prometheus the token. List it after `monitoring`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, labelSelector: evenhand/serves=true}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: {secretRef: {name: evenhand-metrics}}
  - target: {kind: ServiceMonitor, name: evenhand}
    patch: |
      - op: add
        path: /spec/endpoints/0/authorization
        value: {credentials: {name: evenhand-metrics, key: EVENHAND_METRICS_TOKEN}}
