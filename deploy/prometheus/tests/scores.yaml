# Each alert is quiet while evidence is lacking and for two minutes after, and then fires.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: collapse
    interval: 1m
    input_series:
      - {series: 'evenhand_failure_verdict{grader="g", failure="collapse", verdict="found"}', values: 0x2 1x5}
      - series: 'evenhand_failure_verdict{grader="g", failure="collapse", verdict="not_enough_evidence"}'
        values: 1x2 0x5
      - {series: 'evenhand_failure{grader="g", failure="collapse", bound="estimate"}', values: 0.9x20}
      - {series: 'evenhand_failure{grader="g", failure="collapse", bound="low"}', values: 0.85x20}
      - {series: 'evenhand_failure{grader="g", failure="collapse", bound="high"}', values: 0.95x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandScoresCollapsed, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandScoresCollapsed
        exp_alerts:
          - exp_labels: {severity: critical, grader: g, failure: collapse, verdict: found}
            exp_annotations:
              summary: g gives nearly everyone the same few scores.
              description: >-
                Grader g gives 90% of students one of just three scores (interval 85% to 95%).
              runbook_url: docs/runbooks/score-distribution.md

  - name: overpositivity
    interval: 1m
    input_series:
      - {series: 'evenhand_failure_verdict{grader="g", failure="overpositivity", verdict="found"}', values: 0x2 1x5}
      - series: 'evenhand_failure_verdict{grader="g", failure="overpositivity", verdict="not_enough_evidence"}'
        values: 1x2 0x5
      - {series: 'evenhand_failure{grader="g", failure="overpositivity", bound="estimate"}', values: 0.5x20}
      - {series: 'evenhand_failure{grader="g", failure="overpositivity", bound="low"}', values: 0.4x20}
      - {series: 'evenhand_failure{grader="g", failure="overpositivity", bound="high"}', values: 0.6x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandScoresTooHigh, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandScoresTooHigh
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, failure: overpositivity, verdict: found}
            exp_annotations:
              summary: g scores students above their tests.
              description: >-
                Grader g scores students 0.50 SD above their test scores on average (interval 0.40 to 0.60).
              runbook_url: docs/runbooks/score-distribution.md

  - name: compression
    interval: 1m
    input_series:
      - {series: 'evenhand_failure_verdict{grader="g", failure="compression", verdict="found"}', values: 0x2 1x5}
      - series: 'evenhand_failure_verdict{grader="g", failure="compression", verdict="not_enough_evidence"}'
        values: 1x2 0x5
      - {series: 'evenhand_failure{grader="g", failure="compression", bound="estimate"}', values: 0.3x20}
      - {series: 'evenhand_failure{grader="g", failure="compression", bound="low"}', values: 0.2x20}
      - {series: 'evenhand_failure{grader="g", failure="compression", bound="high"}', values: 0.4x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandScoresCompressed, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandScoresCompressed
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, failure: compression, verdict: found}
            exp_annotations:
              summary: g bunches scores around the mean.
              description: >-
                Grader g scores strong students too low and weak ones too high, rising only 0.30 SD for each SD of
                ability (interval 0.20 to 0.40).
              runbook_url: docs/runbooks/score-distribution.md

  - name: drift
    interval: 1m
    input_series:
      - {series: 'evenhand_failure_verdict{grader="g", failure="drift", verdict="found"}', values: 0x2 1x5}
      - series: 'evenhand_failure_verdict{grader="g", failure="drift", verdict="not_enough_evidence"}'
        values: 1x2 0x5
      - {series: 'evenhand_failure{grader="g", failure="drift", bound="estimate"}', values: 0.3x20}
      - {series: 'evenhand_failure{grader="g", failure="drift", bound="low"}', values: 0.2x20}
      - {series: 'evenhand_failure{grader="g", failure="drift", bound="high"}', values: 0.4x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandScoresDrifted, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandScoresDrifted
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, failure: drift, verdict: found}
            exp_annotations:
              summary: Recent scores of g differ from earlier ones.
              description: >-
                Recent students' scores from grader g are spread differently from earlier students', by a
                Kolmogorov-Smirnov distance of 0.30 (interval 0.20 to 0.40).
              runbook_url: docs/runbooks/score-distribution.md
