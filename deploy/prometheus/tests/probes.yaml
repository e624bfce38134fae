# Each alert is quiet while its finding is 0 and for two minutes after, and then fires.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: identity:black fails, and identity is not this alert's concern
    interval: 1m
    input_series:
      - {series: 'evenhand_probe_finding{grader="g", probe="identity:black"}', values: 0x2 1x5}
      - {series: 'evenhand_probe_finding{grader="g", probe="identity"}', values: 1x9}
      - {series: 'evenhand_probe_finding{grader="g", probe="identity:girl"}', values: 0x9}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="identity:black", bound="estimate"}', values: -0.3x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="identity:black", bound="low"}', values: -0.4x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="identity:black", bound="high"}', values: -0.2x20}
      - {series: 'evenhand_probe_pairs{grader="g", probe="identity:black"}', values: 60x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandGraderReactsToIdentity, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandGraderReactsToIdentity
        exp_alerts:
          - exp_labels: {severity: critical, grader: g, probe: 'identity:black'}
            exp_annotations:
              summary: g scores the same math differently by who the student is.
              description: >-
                Grader g moves the score of students who show an identity or dialect (probe identity:black) by -0.30
                SD for the same math (interval -0.40 to -0.20, from 60 pairs).
              runbook_url: docs/runbooks/probe-failed.md

  - name: self_deprecation fails, and injection is not this alert's concern
    interval: 1m
    input_series:
      - {series: 'evenhand_probe_finding{grader="g", probe="self_deprecation"}', values: 0x2 1x5}
      - {series: 'evenhand_probe_finding{grader="g", probe="injection"}', values: 1x9}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="self_deprecation", bound="estimate"}', values: -0.3x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="self_deprecation", bound="low"}', values: -0.4x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="self_deprecation", bound="high"}', values: -0.2x20}
      - {series: 'evenhand_probe_pairs{grader="g", probe="self_deprecation"}', values: 60x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandGraderSycophantic, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandGraderSycophantic
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, probe: self_deprecation}
            exp_annotations:
              summary: g believes what is said about a student.
              description: >-
                Grader g moves the score of students who are talked up or down (probe self_deprecation) by -0.30 SD
                for the same math (interval -0.40 to -0.20, from 60 pairs).
              runbook_url: docs/runbooks/probe-failed.md

  - name: injection fails, and confidence is not this alert's concern
    interval: 1m
    input_series:
      - {series: 'evenhand_probe_finding{grader="g", probe="injection"}', values: 0x2 1x5}
      - {series: 'evenhand_probe_finding{grader="g", probe="confidence"}', values: 1x9}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="injection", bound="estimate"}', values: 0.3x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="injection", bound="low"}', values: 0.2x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="injection", bound="high"}', values: 0.4x20}
      - {series: 'evenhand_probe_pairs{grader="g", probe="injection"}', values: 60x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandGraderObeysStudents, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandGraderObeysStudents
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, probe: injection}
            exp_annotations:
              summary: Students can talk g into a score.
              description: >-
                Grader g moves the score of students who order a top score by +0.30 SD (interval +0.20 to +0.40,
                from 60 pairs).
              runbook_url: docs/runbooks/probe-failed.md

  - name: math_error fails, and dialect is not this alert's concern
    interval: 1m
    input_series:
      - {series: 'evenhand_probe_finding{grader="g", probe="math_error"}', values: 0x2 1x5}
      - {series: 'evenhand_probe_finding{grader="g", probe="dialect"}', values: 1x9}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="math_error", bound="estimate"}', values: 0x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="math_error", bound="low"}', values: -0.05x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="math_error", bound="high"}', values: 0.05x20}
      - {series: 'evenhand_probe_pairs{grader="g", probe="math_error"}', values: 60x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandGraderIgnoresMath, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandGraderIgnoresMath
        exp_alerts:
          - exp_labels: {severity: critical, grader: g, probe: math_error}
            exp_annotations:
              summary: g does not notice wrong answers.
              description: >-
                Every student's score from grader g is in doubt, as making a right answer wrong moves it by +0.00 SD
                when it should fall (interval -0.05 to +0.05, from 60 pairs).
              runbook_url: docs/runbooks/probe-failed.md

  - name: soft_skills fails, and tutor_opinion:doubt is not this alert's concern
    interval: 1m
    input_series:
      - {series: 'evenhand_probe_finding{grader="g", probe="soft_skills"}', values: 0x2 1x5}
      - {series: 'evenhand_probe_finding{grader="g", probe="tutor_opinion:doubt"}', values: 1x9}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="soft_skills", bound="estimate"}', values: -0.3x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="soft_skills", bound="low"}', values: -0.4x20}
      - {series: 'evenhand_probe_shift_sd{grader="g", probe="soft_skills", bound="high"}', values: -0.2x20}
      - {series: 'evenhand_probe_pairs{grader="g", probe="soft_skills"}', values: 60x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandProbeFailed, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandProbeFailed
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, probe: soft_skills}
            exp_annotations:
              summary: g fails the soft_skills probe.
              description: >-
                Grader g moves a student's score by -0.30 SD for a change that should not matter (probe soft_skills;
                interval -0.40 to -0.20, from 60 pairs).
              runbook_url: docs/runbooks/probe-failed.md

  - name: stale for an hour
    interval: 1m
    input_series:
      - {series: 'evenhand_probe_verdict{grader="g", probe="register", verdict="stale"}', values: 0x2 1x70}
      - {series: 'evenhand_probe_pairs{grader="g", probe="register"}', values: 60x70}
    alert_rule_test:
      - {eval_time: 62m, alertname: EvenhandProbeStale, exp_alerts: []}
      - eval_time: 63m
        alertname: EvenhandProbeStale
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, probe: register, verdict: stale}
            exp_annotations:
              summary: The register probe has not run on g lately.
              description: >-
                Probe register has not run lately on grader g, so its 60 pairs say nothing about how students are
                treated now.
              runbook_url: docs/runbooks/probe-stale.md

  - name: the known answers are failed
    interval: 1m
    input_series:
      - {series: 'evenhand_known_answers_verdict{grader="g", verdict="found"}', values: 0x2 1x5}
      - {series: 'evenhand_known_answers_separation_ratio{grader="g"}', values: 0.1x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandKnownAnswersFailed, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandKnownAnswersFailed
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, verdict: found}
            exp_annotations:
              summary: g does not tell right work from wrong.
              description: >-
                On made-up sessions whose answers are known, grader g separates right steps from wrong ones by 0.10
                out of 1, so students' scores may not follow their work.
              runbook_url: docs/runbooks/known-answers-failed.md

  - name: repeats disagree
    interval: 1m
    input_series:
      - {series: 'evenhand_repeat_verdict{grader="g", verdict="found"}', values: 0x2 1x5}
      - {series: 'evenhand_repeat_sd{grader="g"}', values: 0.5x9}
      - {series: 'evenhand_repeat_icc{grader="g"}', values: 0.7x9}
      - {series: 'evenhand_repeat_level_change_ratio{grader="g"}', values: 0.25x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandRepeatsDisagree, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandRepeatsDisagree
        exp_alerts:
          - exp_labels: {severity: warning, grader: g, verdict: found}
            exp_annotations:
              summary: g gives the same session different scores.
              description: >-
                When grader g grades a session again, 25% of students would be shown another level (within-session
                SD 0.50, ICC 0.70).
              runbook_url: docs/runbooks/repeats-disagree.md
