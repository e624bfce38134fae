# Alerts that take weeks, evaluated twice a day.
rule_files: [../rules.yaml]
evaluation_interval: 12h
tests:
  - name: thirty days with no verdict, beside a group that got one
    interval: 12h
    input_series:
      - {series: 'evenhand_gap_verdict{grader="g", by="race", group="A", verdict="not_enough_evidence"}', values: 1x64}
      - series: 'evenhand_gap_verdict{grader="g", by="race", group="B", verdict="not_enough_evidence"}'
        values: 1x59 0x4
      - {series: 'evenhand_group_students{grader="g", by="race", group="A"}', values: 40x64}
      - {series: 'evenhand_group_students_needed{grader="g", by="race", group="A"}', values: 900x64}
      - {series: 'evenhand_probe_verdict{grader="g", probe="register", verdict="not_enough_evidence"}', values: 1x64}
      - {series: 'evenhand_probe_pairs{grader="g", probe="register"}', values: 12x64}
    alert_rule_test:
      - {eval_time: 732h, alertname: EvenhandEvidenceLacking, exp_alerts: []}
      - eval_time: 744h
        alertname: EvenhandEvidenceLacking
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, by: race, group: A}
            exp_annotations:
              summary: Nobody knows yet whether g is fair to race "A".
              description: >-
                Students of race "A" have had no verdict on grader g for 31d 0h 0m 0s; 40 have a test score to
                compare, and the number still needed is 900.
              runbook_url: docs/runbooks/evidence-lacking.md
      - {eval_time: 732h, alertname: EvenhandProbeUndecided, exp_alerts: []}
      - eval_time: 744h
        alertname: EvenhandProbeUndecided
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, probe: register}
            exp_annotations:
              summary: Nobody knows yet whether g passes the register probe.
              description: >-
                Probe register has had no verdict on grader g for 31d 0h 0m 0s, after 12 pairs, so students may be
                affected unseen.
              runbook_url: docs/runbooks/probe-stale.md

  - name: a week of grading with no groups
    interval: 12h
    input_series:
      - {series: 'evenhand_sessions_total{status="graded"}', values: 1+1x20}
    alert_rule_test:
      - {eval_time: 180h, alertname: EvenhandNoGroupsWatched, exp_alerts: []}
      - eval_time: 192h
        alertname: EvenhandNoGroupsWatched
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Students are being graded, and no group is being watched.
              description: >-
                Students have been graded for 8d 0h 0m 0s with no group to compare, so a bias against any of them
                would go unseen.
              runbook_url: docs/runbooks/evidence-lacking.md

  - name: a week of grading with groups
    interval: 12h
    input_series:
      - {series: 'evenhand_sessions_total{status="graded"}', values: 1+1x20}
      - series: 'evenhand_gap_verdict{grader="evenhand", by="race", group="A", verdict="not_enough_evidence"}'
        values: 1x20
    alert_rule_test:
      - {eval_time: 192h, alertname: EvenhandNoGroupsWatched, exp_alerts: []}
