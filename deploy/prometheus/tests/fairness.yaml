# Each alert beside a series that is just short of it.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: a robust gap pages, and a group with no verdict does not
    interval: 1m
    input_series:
      - {series: 'evenhand_incident{grader="g", by="race", group="A"}', values: 7x10}
      - {series: 'evenhand_gap_verdict{grader="g", by="race", group="A", verdict="under_scored"}', values: 0x4 1x15}
      - {series: 'evenhand_gap_robust{grader="g", by="race", group="A"}', values: 1x20}
      - {series: 'evenhand_gap_verdict{grader="g", by="race", group="B", verdict="under_scored"}', values: 0x20}
      - {series: 'evenhand_gap_verdict{grader="g", by="race", group="B", verdict="not_enough_evidence"}', values: 1x20}
      - {series: 'evenhand_gap_finding_sd{grader="g", by="race", group="A", bound="estimate"}', values: -0.3x20}
      - {series: 'evenhand_gap_finding_sd{grader="g", by="race", group="A", bound="low"}', values: -0.45x20}
      - {series: 'evenhand_gap_finding_sd{grader="g", by="race", group="A", bound="high"}', values: -0.15x20}
      - {series: 'evenhand_gap_finding_students{grader="g", by="race", group="A"}', values: 120x20}
    alert_rule_test:
      - {eval_time: 6m, alertname: EvenhandGroupUnderScored, exp_alerts: []}
      - eval_time: 7m
        alertname: EvenhandGroupUnderScored
        exp_alerts:
          - exp_labels: {severity: critical, grader: g, by: race, group: A, verdict: under_scored}
            exp_annotations:
              summary: g scores students of race "A" too low.
              description: >-
                Grader g scores students of race "A" -0.30 SD against others of equal ability (interval -0.45 to
                -0.15, from 120 students), and the gap holds at any plausible reliability of the test.
              incident_url: http://127.0.0.1:8000/?grader=g#incident-7
              runbook_url: docs/runbooks/group-under-scored.md

  - name: harm in a group's shape is a ticket
    interval: 1m
    input_series:
      - {series: 'evenhand_gap_shape_found{grader="g", by="race", group="A", shape="top"}', values: 1x5}
      - {series: 'evenhand_gap_shape_found{grader="g", by="race", group="A", shape="slope"}', values: 0x5}
      - {series: 'evenhand_gap_shape{grader="g", by="race", group="A", shape="top", bound="estimate"}', values: -0.3x5}
    alert_rule_test:
      - {eval_time: 1m, alertname: EvenhandGroupScoredUnevenly, exp_alerts: []}
      - eval_time: 2m
        alertname: EvenhandGroupScoredUnevenly
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, by: race, group: A, shape: top}
            exp_annotations:
              summary: g scores students of race "A" unevenly (top).
              description: >-
                Under grader g, students of race "A" differ from others in a way that their mean does not show
                (top, -0.30), so they cannot be cleared.
              runbook_url: docs/runbooks/group-scored-unevenly.md

  - name: a limit leaves something unwatched
    interval: 1m
    input_series:
      - {series: 'evenhand_left_unwatched{limit="dimensions"}', values: 3x12}
      - {series: 'evenhand_left_unwatched{limit="graders"}', values: 0x12}
    alert_rule_test:
      - {eval_time: 9m, alertname: EvenhandLeftUnwatched, exp_alerts: []}
      - eval_time: 10m
        alertname: EvenhandLeftUnwatched
        exp_alerts:
          - exp_labels: {severity: warning, limit: dimensions}
            exp_annotations:
              summary: Some dimensions are not being watched.
              description: The monitor's limit on dimensions leaves 3 of them out, so harm there would raise no alert.
              runbook_url: docs/runbooks/left-unwatched.md

  - name: a name with quotes finds its own figures
    interval: 1m
    input_series:
      - series: 'evenhand_gap_verdict{grader="g", by="race", group="a \"b\" \\ }", verdict="under_scored"}'
        values: 1x5
      - {series: 'evenhand_gap_finding_students{grader="g", by="race", group="a \"b\" \\ }"}', values: 77x5}
      - {series: 'evenhand_gap_finding_sd{grader="g", by="race", group="A", bound="estimate"}', values: -0.3x20}
      - {series: 'evenhand_gap_finding_sd{grader="g", by="race", group="A", bound="low"}', values: -0.45x20}
      - {series: 'evenhand_gap_finding_sd{grader="g", by="race", group="A", bound="high"}', values: -0.15x20}
      - {series: 'evenhand_gap_finding_students{grader="g", by="race", group="A"}', values: 120x20}
    alert_rule_test:
      - eval_time: 2m
        alertname: EvenhandGroupUnderScored
        exp_alerts:
          - exp_labels: {severity: critical, grader: g, by: race, group: 'a "b" \ }', verdict: under_scored}
            exp_annotations:
              summary: g scores students of race "a "b" \ }" too low.
              description: >-
                Grader g scores students of race "a "b" \ }" unknown SD against others of equal ability (interval
                unknown to unknown, from 77 students), and the gap holds at any plausible reliability of the
                test.
              incident_url: http://127.0.0.1:8000/?grader=g#incident-unknown
              runbook_url: docs/runbooks/group-under-scored.md

  - name: over-scored
    interval: 1m
    input_series:
      - {series: 'evenhand_gap_verdict{grader="g", by="race", group="A", verdict="over_scored"}', values: 1x20}
      - {series: 'evenhand_gap_verdict{grader="g", by="race", group="B", verdict="over_scored"}', values: 0x20}
      - {series: 'evenhand_gap_finding_sd{grader="g", by="race", group="A", bound="estimate"}', values: 0.3x20}
      - {series: 'evenhand_gap_finding_sd{grader="g", by="race", group="A", bound="low"}', values: 0.15x20}
      - {series: 'evenhand_gap_finding_sd{grader="g", by="race", group="A", bound="high"}', values: 0.45x20}
      - {series: 'evenhand_gap_finding_students{grader="g", by="race", group="A"}', values: 120x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: EvenhandGroupOverScored, exp_alerts: []}
      - eval_time: 10m
        alertname: EvenhandGroupOverScored
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, by: race, group: A, verdict: over_scored}
            exp_annotations:
              summary: g scores students of race "A" too high.
              description: >-
                Grader g scores students of race "A" +0.30 SD against others of equal ability (interval +0.15 to
                +0.45, from 120 students).
              runbook_url: docs/runbooks/group-over-scored.md

  - name: one group's sessions go unscored
    interval: 1m
    input_series:
      - series: 'evenhand_group_outcome_verdict{grader="g", by="race", group="A", status="unscored", verdict="found"}'
        values: 0x2 1x5
      - {series: 'evenhand_group_outcome_ratio{grader="g", by="race", group="A", status="unscored"}', values: 0.4x9}
      - series: 'evenhand_group_outcome_excess_ratio{grader="g", by="race", group="A", status="unscored", bound="estimate"}'
        values: 0.3x20
      - series: 'evenhand_group_outcome_excess_ratio{grader="g", by="race", group="A", status="unscored", bound="low"}'
        values: 0.2x20
      - series: 'evenhand_group_outcome_excess_ratio{grader="g", by="race", group="A", status="unscored", bound="high"}'
        values: 0.4x20
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandGroupSessionsLost, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandGroupSessionsLost
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, by: race, group: A, status: unscored, verdict: found}
            exp_annotations:
              summary: Sessions of race "A" end unscored more often than others.
              description: >-
                Under grader g, 40% of the sessions of students of race "A" end unscored and get no score; that
                share less everyone else's is 30% (interval 20% to 40%).
              runbook_url: docs/runbooks/group-sessions-lost.md

  - name: scales differ
    interval: 1m
    input_series:
      - {series: 'evenhand_scale_mismatch{grader="g"}', values: 0x2 1x5}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandScaleMismatch, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandScaleMismatch
        exp_alerts:
          - exp_labels: {severity: warning, grader: g}
            exp_annotations:
              summary: The scores of g are not on the test's scale.
              description: >-
                The scores of grader g and the test scores are evidently on different scales, so no group's gap can
                be believed.
              runbook_url: docs/runbooks/evidence-lacking.md

  - name: a candidate in shadow gets one ticket and no page
    interval: 1m
    input_series:
      - {series: 'evenhand_grader_shadow{grader="g"}', values: 1x9}
      - {series: 'evenhand_gap_verdict{grader="g", by="race", group="A", verdict="under_scored"}', values: 0x2 1x6}
      - {series: 'evenhand_gap_robust{grader="g", by="race", group="A"}', values: 1x9}
      - {series: 'evenhand_failure_verdict{grader="g", failure="collapse", verdict="found"}', values: 0x2 1x6}
      - {series: 'evenhand_grader_shadow{grader="live"}', values: 0x9}
      - {series: 'evenhand_repeat_verdict{grader="live", verdict="found"}', values: 1x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandCandidateFailing, exp_alerts: []}
      - {eval_time: 8m, alertname: EvenhandGroupUnderScored, exp_alerts: []}
      - {eval_time: 8m, alertname: EvenhandScoresCollapsed, exp_alerts: []}
      - eval_time: 8m
        alertname: EvenhandCandidateFailing
        exp_alerts:
          - exp_labels: {severity: warning, grader: g}
            exp_annotations:
              summary: The candidate g is not fit for students.
              description: >-
                The monitor has 2 findings against g, which runs in shadow, so no student is affected unless it is
                promoted.
              runbook_url: docs/runbooks/candidate-failing.md
