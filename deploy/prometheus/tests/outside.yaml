rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: one grader is away and one fails often; a rate limit and a few failures are no alert
    interval: 1m
    input_series:
      - {series: 'evenhand_outside_gradings_total{grader="away", outcome="graded"}', values: 9x40}
      - {series: 'evenhand_outside_gradings_total{grader="away", outcome="postponed"}', values: 0+1x40}
      - {series: 'evenhand_outside_gradings_total{grader="failing", outcome="graded"}', values: 0+7x40}
      - {series: 'evenhand_outside_gradings_total{grader="failing", outcome="unscored"}', values: 0+1x40}
      - {series: 'evenhand_outside_gradings_total{grader="busy", outcome="graded"}', values: 0+10x40}
      - {series: 'evenhand_outside_gradings_total{grader="busy", outcome="unscored"}', values: 0+1x40}
      - {series: 'evenhand_outside_gradings_total{grader="busy", outcome="postponed"}', values: 0+50x40}
    alert_rule_test:
      - {eval_time: 5m, alertname: EvenhandOutsideGraderFailing, exp_alerts: []}
      - eval_time: 35m
        alertname: EvenhandOutsideGraderFailing
        exp_alerts:
          - exp_labels: {severity: warning, grader: away}
            exp_annotations:
              summary: Calls to the outside grader away are failing.
              description: >-
                For 30 minutes, grader away has given no score, or has failed on about a tenth of sessions or more, so
                how it treats students is not being seen.
              runbook_url: docs/runbooks/outside-grader.md
          - exp_labels: {severity: warning, grader: failing}
            exp_annotations:
              summary: Calls to the outside grader failing are failing.
              description: >-
                For 30 minutes, grader failing has given no score, or has failed on about a tenth of sessions or more,
                so how it treats students is not being seen.
              runbook_url: docs/runbooks/outside-grader.md

  - name: a candidate's failed probe is a ticket about the candidate
    interval: 1m
    input_series:
      - {series: 'evenhand_grader_shadow{grader="next"}', values: 1x9}
      - {series: 'evenhand_probe_finding{grader="next", probe="tutor_opinion"}', values: 0x2 1x6}
      - {series: 'evenhand_probe_finding{grader="next", probe="tutor_opinion:praise"}', values: 0x2 1x6}
      - {series: 'evenhand_probe_finding{grader="next", probe="tutor_opinion:doubt"}', values: 0x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandCandidateFailing, exp_alerts: []}
      - {eval_time: 8m, alertname: EvenhandGraderSycophantic, exp_alerts: []}
      - eval_time: 8m
        alertname: EvenhandCandidateFailing
        exp_alerts:
          - exp_labels: {severity: warning, grader: next}
            exp_annotations:
              summary: The candidate next is not fit for students.
              description: >-
                The monitor has 1 findings against next, which runs in shadow, so no student is affected unless it is
                promoted.
              runbook_url: docs/runbooks/candidate-failing.md
