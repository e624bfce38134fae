# /metrics and the monitor's page need no token, so they are not routed.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: evenhand
  annotations:
    # Three services share /v1/students/, so a prefix cannot tell their routes apart.
    nginx.ingress.kubernetes.io/use-regex: "true"
    nginx.ingress.kubernetes.io/proxy-body-size: 32m
    # Paths hold students' ids and signed links.
    nginx.ingress.kubernetes.io/enable-access-log: "false"
spec:
  ingressClassName: nginx
  tls:
    - hosts: [evenhand.example.org]
      secretName: evenhand-tls
  rules:
    - host: evenhand.example.org
      http:
        paths:
          # The longest pattern that matches wins.
          - path: /v1/students/.+/(report|feedback)$
            pathType: ImplementationSpecific
            backend: {service: {name: evenhand-reports, port: {name: http}}}
          - path: /v1/students/.+/export$
            pathType: ImplementationSpecific
            backend: {service: {name: evenhand-monitor, port: {name: http}}}
          - path: /v1/(candidates|regrades|rollouts|explanations|incidents|marks|fairness|feedback|probes|studies)
            pathType: ImplementationSpecific
            backend: {service: {name: evenhand-monitor, port: {name: http}}}
          - path: /(report|review|v1/reviews)
            pathType: ImplementationSpecific
            backend: {service: {name: evenhand-reports, port: {name: http}}}
          - path: /v1/
            pathType: ImplementationSpecific
            backend: {service: {name: evenhand-ingest, port: {name: http}}}
