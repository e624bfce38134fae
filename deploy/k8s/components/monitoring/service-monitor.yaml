# Each of the five Services becomes a job of its own name, such as evenhand-monitor.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: evenhand
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: evenhand}
  endpoints:
    - {port: http, path: /metrics, interval: 30s, scrapeTimeout: 20s}
