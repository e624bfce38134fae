# Declares the graders in graders.yaml. Their keys go in the Secret evenhand-outside-graders.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - {name: evenhand-graders, namespace: evenhand, files: [graders.yaml]}
patches:
  - target: {kind: Deployment, name: evenhand-(grader|monitor|console)}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: any}
      spec:
        template:
          spec:
            volumes: [{name: graders, configMap: {name: evenhand-graders}}]
            containers:
              - name: evenhand
                env: [{name: EVENHAND_GRADERS_FILE, value: /etc/evenhand/graders.yaml}]
                volumeMounts: [{name: graders, mountPath: /etc/evenhand, readOnly: true}]
  - target: {kind: Deployment, name: evenhand-(grader|console)}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: {secretRef: {name: evenhand-outside-graders}}
