# For any Gateway API controller that matches paths by regular expression. No request fits two
# rules, so nothing depends on a controller's order of precedence.
# /metrics and the monitor's page are not routed.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: evenhand
spec:
  parentRefs:
    - {name: gateway, namespace: gateway, sectionName: https}
  hostnames: [evenhand.example.org]
  rules:
    - backendRefs: [{name: evenhand-ingest, port: 8000}]
      matches:
        - path: {type: PathPrefix, value: /v1/events}
        - path: {type: PathPrefix, value: /v1/sessions}
        - path: {type: PathPrefix, value: /v1/scores}
        - path: {type: PathPrefix, value: /v1/items}
        - path: {type: PathPrefix, value: /v1/answers}
        - path: {type: PathPrefix, value: /v1/pause}
        - {path: {type: PathPrefix, value: /v1/students}, method: DELETE}
    - backendRefs: [{name: evenhand-reports, port: 8000}]
      matches:
        - path: {type: PathPrefix, value: /report}
        - path: {type: PathPrefix, value: /review}
        - path: {type: PathPrefix, value: /v1/reviews}
        - path: {type: PathPrefix, value: /v1/forecast-fits}
        - {path: {type: PathPrefix, value: /v1/students}, method: POST}
        - {path: {type: RegularExpression, value: ^/v1/students/.+/report$}, method: GET}
    - backendRefs: [{name: evenhand-monitor, port: 8000}]
      matches:
        - path: {type: PathPrefix, value: /v1/fairness}
        - path: {type: PathPrefix, value: /v1/feedback}
        - path: {type: PathPrefix, value: /v1/marks}
        - path: {type: PathPrefix, value: /v1/probes}
        - path: {type: PathPrefix, value: /v1/studies}
        - {path: {type: RegularExpression, value: ^/v1/students/.+/export$}, method: GET}
    # A rule of its own, as the API before 1.2 allows a rule eight matches.
    - backendRefs: [{name: evenhand-monitor, port: 8000}]
      matches:
        - path: {type: PathPrefix, value: /v1/explanations}
        - path: {type: PathPrefix, value: /v1/incidents}
        - path: {type: PathPrefix, value: /v1/candidates}
        - path: {type: PathPrefix, value: /v1/rollouts}
        - path: {type: PathPrefix, value: /v1/regrades}
