# One replica of each service, for a pilot. NATS keeps its three nodes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: evenhand
resources:
  - ../../base
components:
  - ../../components/monitoring

# Yours to set: the image, the address, and the label by which your Prometheus selects rules.
images:
  - {name: evenhand, newName: evenhand, newTag: 0.2.0}
labels:
  - pairs: {release: kube-prometheus-stack}
configMapGenerator:
  - name: evenhand
    behavior: merge
    literals:
      - EVENHAND_PUBLIC_URL=https://evenhand.example.org

replacements:
  - source:
      kind: ConfigMap
      name: evenhand
      fieldPath: data.EVENHAND_PUBLIC_URL
      options: {delimiter: /, index: 2}
    targets:
      - select: {kind: Ingress}
        fieldPaths: [spec.rules.0.host, spec.tls.0.hosts.0]
