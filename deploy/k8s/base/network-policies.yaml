# Everything is refused but what follows. Other namespaces are let in by a label:
#   kubectl label namespace NAME evenhand/ROLE=true
# where ROLE is ingress, monitoring, keda, platform or model.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: evenhand-only-dns
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: evenhand}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: evenhand-services
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: evenhand}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {evenhand/monitoring: "true"}}
      ports: [{port: 8000}]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
      ports: [{port: 4222}]
    - ports: [{port: 5432}]  # PostgreSQL, wherever it is
    - to:
        - namespaceSelector: {matchLabels: {evenhand/monitoring: "true"}}
      ports: [{port: 4318}]  # traces
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: evenhand-routes
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [ingest, monitor, reports]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {evenhand/ingress: "true"}}
        - namespaceSelector: {matchLabels: {evenhand/platform: "true"}}
        - podSelector: {matchLabels: {app.kubernetes.io/component: console}}
      ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: evenhand-console
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: console}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [ingest, monitor, reports]}
      ports: [{port: 8000}]
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
      ports: [{port: 8222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: evenhand-model
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [grader, critic, console]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
    - to:
        - namespaceSelector: {matchLabels: {evenhand/model: "true"}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: evenhand-webhook
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: reports}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
    - to:
        - namespaceSelector: {matchLabels: {evenhand/platform: "true"}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: evenhand-nats
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: nats}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/name: evenhand}}
        - namespaceSelector: {matchLabels: {evenhand/platform: "true"}}
      ports: [{port: 4222}]
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
      ports: [{port: 6222}]
    - from:
        - namespaceSelector: {matchLabels: {evenhand/keda: "true"}}
        - podSelector: {matchLabels: {app.kubernetes.io/component: console}}
      ports: [{port: 8222}]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
      ports: [{port: 6222}]
