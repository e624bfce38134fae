apiVersion: 1
providers:
  - name: Evenhand
    folder: Evenhand
    type: file
    options:
      path: /etc/grafana/dashboards
