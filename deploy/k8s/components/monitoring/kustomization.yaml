# Needs the Prometheus Operator. Grafana's sidecar finds the dashboards by their label.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - service-monitor.yaml
  - prometheus-rule.yaml
  - alertmanager-config.yaml
  - ../../../grafana
patches:
  - {path: unused-receivers.json, target: {kind: AlertmanagerConfig}}
