# One replica of each service, for a pilot. NATS keeps its three nodes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: evenhand
resources:
  - ../../base
components:
  - ../../components/monitoring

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
patches:
  - target: {kind: HTTPRoute}
    patch: |
      - op: replace
        path: /spec/parentRefs/0
        value: {name: gateway, namespace: gateway, sectionName: https}

replacements:
  - source:
      kind: ConfigMap
      name: evenhand
      fieldPath: data.EVENHAND_PUBLIC_URL
      options: {delimiter: /, index: 2}
    targets:
      - select: {kind: HTTPRoute}
        fieldPaths: [spec.hostnames.0]
