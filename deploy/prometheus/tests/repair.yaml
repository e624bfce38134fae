rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: a pause with a scope is forgotten
    interval: 1m
    input_series:
      - {series: 'evenhand_scoped_pause_seconds', values: 14400x9 14401x9}
    alert_rule_test:
      - {eval_time: 9m, alertname: EvenhandSomeScoresPaused, exp_alerts: []}
      - eval_time: 15m
        alertname: EvenhandSomeScoresPaused
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Some scores are still paused.
              description: A pause with a scope has held scores back for 4h 0m 1s.
              runbook_url: docs/runbooks/paused.md
