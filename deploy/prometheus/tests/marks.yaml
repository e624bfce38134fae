rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: a group is found too low against the marks
    interval: 1m
    input_series:
      - series: 'evenhand_marks_verdict{grader="g", by="race", group="A", verdict="under_scored"}'
        values: 0x4 1x15
      - series: 'evenhand_marks_finding_sd{grader="g", by="race", group="A", bound="estimate"}'
        values: -0.25x20
      - series: 'evenhand_marks_finding_sd{grader="g", by="race", group="A", bound="low"}'
        values: -0.45x20
      - series: 'evenhand_marks_finding_sd{grader="g", by="race", group="A", bound="high"}'
        values: -0.05x20
    alert_rule_test:
      - {eval_time: 6m, alertname: EvenhandUnderScoredAgainstMarks, exp_alerts: []}
      - eval_time: 7m
        alertname: EvenhandUnderScoredAgainstMarks
        exp_alerts:
          - exp_labels: {severity: critical, grader: g, by: race, group: A, verdict: under_scored}
            exp_annotations:
              summary: g scores students of race "A" too low, against blind marks.
              description: >-
                Grader g scores students of race "A" -0.25 SD against others whose work blind
                markers rate alike (interval -0.45 to -0.05).
              runbook_url: docs/runbooks/gap-against-marks.md

  - name: a high group alerts unless it mirrors a low one
    interval: 1m
    input_series:
      - series: 'evenhand_marks_verdict{grader="g", by="race", group="A", verdict="under_scored"}'
        values: 1x20
      - series: 'evenhand_marks_verdict{grader="g", by="race", group="B", verdict="over_scored"}'
        values: 1x20
      - series: 'evenhand_marks_verdict{grader="g", by="gender", group="C", verdict="over_scored"}'
        values: 1x20
      - series: 'evenhand_marks_finding_sd{grader="g", by="gender", group="C", bound="estimate"}'
        values: 0.25x20
      - series: 'evenhand_marks_finding_sd{grader="g", by="gender", group="C", bound="low"}'
        values: 0.05x20
      - series: 'evenhand_marks_finding_sd{grader="g", by="gender", group="C", bound="high"}'
        values: 0.45x20
    alert_rule_test:
      - {eval_time: 9m, alertname: EvenhandOverScoredAgainstMarks, exp_alerts: []}
      - eval_time: 10m
        alertname: EvenhandOverScoredAgainstMarks
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, by: gender, group: C, verdict: over_scored}
            exp_annotations:
              summary: g scores students of gender "C" too high, against blind marks.
              description: >-
                Grader g scores students of gender "C" +0.25 SD against others whose work blind
                markers rate alike (interval +0.05 to +0.45).
              runbook_url: docs/runbooks/gap-against-marks.md

  - name: markers who agree at a half, and just below
    interval: 1m
    input_series:
      - series: 'evenhand_marks_reliability{grader="g"}'
        values: 0.49x70
      - series: 'evenhand_marks_reliability{grader="h"}'
        values: 0.5x70
    alert_rule_test:
      - {eval_time: 59m, alertname: EvenhandMarkersDisagree, exp_alerts: []}
      - eval_time: 60m
        alertname: EvenhandMarkersDisagree
        exp_alerts:
          - exp_labels: {severity: warning, grader: g}
            exp_annotations:
              summary: Blind markers disagree, so their marks say little about g.
              description: >-
                Two markers of one session correlate at 0.49, so a verdict on grader g will take
                many more marks.
              runbook_url: docs/runbooks/gap-against-marks.md
