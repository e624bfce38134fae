# Two replicas or more of all but the monitor, graders scaled on their backlog, and closed metrics.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: evenhand
resources:
  - ../../base
components:
  - ../../components/monitoring
  - ../../components/metrics-token
  - ../../components/autoscaling

# Yours to set: the image's name, the address, your Gateway's HTTPS listener, and the label by which
# your Prometheus selects rules.
images:
  - {name: evenhand, newName: evenhand}
labels:
  - pairs: {release: kube-prometheus-stack}
configMapGenerator:
  - name: evenhand
    behavior: merge
    literals:
      - EVENHAND_PUBLIC_URL=https://evenhand.example.org
      - EVENHAND_CONCURRENCY=20
      - EVENHAND_STREAM_MAX_BYTES=6442450944
patches:
  - target: {kind: HTTPRoute}
    patch: |
      - op: replace
        path: /spec/parentRefs/0
        value: {name: gateway, namespace: gateway, sectionName: https}
  - path: nats.yaml
  # A second set of pods during an upgrade would take more connections than PostgreSQL allows.
  - target: {kind: Deployment, name: evenhand-(ingest|grader|critic|reports)}
    patch: |
      - op: add
        path: /spec/strategy
        value: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}

replacements:
  - source:
      kind: ConfigMap
      name: evenhand
      fieldPath: data.EVENHAND_PUBLIC_URL
      options: {delimiter: /, index: 2}
    targets:
      - select: {kind: HTTPRoute}
        fieldPaths: [spec.hostnames.0]

replicas:
  - {name: evenhand-ingest, count: 2}
  - {name: evenhand-critic, count: 2}
  - {name: evenhand-reports, count: 2}
