apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: evenhand
labels:
  - pairs: {app.kubernetes.io/part-of: evenhand}
    includeTemplates: true
resources:
  - namespace.yaml
  - ingest.yaml
  - grader.yaml
  - critic.yaml
  - monitor.yaml
  - reports.yaml
  - migrate.yaml
  - console.yaml
  - nats
  - routes.yaml
  - network-policies.yaml
configMapGenerator:
  - name: evenhand
    literals:
      - EVENHAND_HOST=0.0.0.0
      - EVENHAND_PORT=8000
      - EVENHAND_PROVISION=false
      - EVENHAND_STREAM_REPLICAS=3
      # Every stream at its limit must fit in NATS_MAX_FILE_STORE, and that in the volume.
      - EVENHAND_STREAM_MAX_BYTES=536870912
      - EVENHAND_PUBLIC_URL=https://evenhand.example.org
patches:
  - path: every-pod.yaml
    target: {labelSelector: "app.kubernetes.io/name=evenhand", kind: Deployment|Job}
  - path: every-service.yaml
    target: {labelSelector: "evenhand/serves=true", kind: Deployment}
