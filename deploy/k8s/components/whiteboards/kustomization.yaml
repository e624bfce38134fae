# Lets ingest reach the model that EVENHAND_VISION_MODEL names.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, name: evenhand-ingest}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: {secretRef: {name: evenhand-model}}
  - target: {kind: NetworkPolicy, name: evenhand-model}
    patch: |
      - {op: add, path: /spec/podSelector/matchExpressions/0/values/-, value: ingest}
