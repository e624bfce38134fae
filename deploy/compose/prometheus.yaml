global:
  scrape_interval: 30s
  scrape_timeout: 20s
  evaluation_interval: 30s
rule_files:
  - rules.yaml
alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]
scrape_configs:
  - job_name: evenhand-ingest
    static_configs: [{targets: ["ingest:8000"]}]
  - job_name: evenhand-monitor
    static_configs: [{targets: ["monitor:8000"]}]
  - job_name: evenhand-reports
    static_configs: [{targets: ["reports:8000"]}]
  # Found by name, so that `--scale grader=4` is scraped in full.
  - job_name: evenhand-grader
    dns_sd_configs: [{names: [grader], type: A, port: 8000}]
  - job_name: evenhand-critic
    dns_sd_configs: [{names: [critic], type: A, port: 8000}]
