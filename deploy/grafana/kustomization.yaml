apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: evenhand-dashboards
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
    files:
      - evenhand-fairness.json=dashboards/fairness.json
      - evenhand-grader-behaviour.json=dashboards/grader-behaviour.json
      - evenhand-pipeline.json=dashboards/pipeline.json
      - evenhand-studies.json=dashboards/studies.json
