# An alert that resolved or began again would show a gap in ALERTS, or a later ALERTS_FOR_STATE.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: a missed scrape, an hour away and a new pod leave one unbroken page, until the gap closes
    interval: 1m
    input_series:
      - series: evenhand_monitor_updated_timestamp_seconds{pod="old"}
        values: 1+60x4 stale 360+60x3 stale
      - series: evenhand_gap_verdict{pod="old", grader="g", by="race", group="A", verdict="under_scored"}
        values: 1x4 stale 1x3 stale
      - series: evenhand_gap_robust{pod="old", grader="g", by="race", group="A"}
        values: 1x4 stale 1x3 stale
      - series: evenhand_monitor_updated_timestamp_seconds{pod="new"}
        values: _x70 4200+60x50
      - series: evenhand_gap_verdict{pod="new", grader="g", by="race", group="A", verdict="under_scored"}
        values: _x70 1x9 0x40
      - series: evenhand_gap_robust{pod="new", grader="g", by="race", group="A"}
        values: _x70 1x9 0x40
    promql_expr_test:
      - expr: sum by (severity) (count_over_time(ALERTS{alertname="EvenhandGroupUnderScored", alertstate="firing"}[2h]))
        eval_time: 100m
        exp_samples: [{labels: '{severity="critical"}', value: 99}]  # minutes 2 to 100
      - expr: max(ALERTS_FOR_STATE{alertname="EvenhandGroupUnderScored"})
        eval_time: 100m
        exp_samples: [{labels: "{}", value: 0}]
      - expr: ALERTS{alertname="EvenhandGroupUnderScored"}
        eval_time: 111m
        exp_samples: []

  - name: a verdict that flickers is one alert
    interval: 1m
    input_series:
      - series: evenhand_probe_finding{grader="g", probe="register"}
        values: 1x4 0x9 1 0x9 1x4
    promql_expr_test:
      - expr: sum(count_over_time(ALERTS{alertname="EvenhandProbeFailed", alertstate="firing"}[1h]))
        eval_time: 30m
        exp_samples: [{labels: "{}", value: 29}]

  - name: a series that a running monitor has dropped is let go
    interval: 1m
    input_series:
      - series: evenhand_monitor_updated_timestamp_seconds
        values: 1+60x20
      - series: evenhand_dead_letters{queue="renamed"}
        values: 1x9 stale
    promql_expr_test:
      - expr: count(ALERTS{alertname="EvenhandDeadLetters", alertstate="firing"})
        eval_time: 9m
        exp_samples: [{labels: "{}", value: 1}]
      - expr: ALERTS{alertname="EvenhandDeadLetters"}
        eval_time: 16m
        exp_samples: []
