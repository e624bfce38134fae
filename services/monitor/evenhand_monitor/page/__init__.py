"""The monitor's page: what the dashboards show, for a machine that has no Grafana."""
