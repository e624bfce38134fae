# Each alert beside a series that is exactly at its limit.
rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: the monitor goes away
    interval: 1m
    input_series:
      - {series: 'evenhand_monitor_updated_timestamp_seconds', values: 60+60x4 stale}
    alert_rule_test:
      - {eval_time: 9m, alertname: EvenhandMonitorAbsent, exp_alerts: []}
      - eval_time: 10m
        alertname: EvenhandMonitorAbsent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The fairness monitor is not reporting.
              description: >-
                Prometheus has had no figures from the monitor for 5 minutes or more, so every student is being
                graded unwatched.
              runbook_url: docs/runbooks/monitor-down.md

  - name: the monitor answers, with figures that have stopped
    interval: 1m
    input_series:
      - {series: 'evenhand_monitor_updated_timestamp_seconds', values: 60x30}
      - {series: 'evenhand_pipeline_updated_timestamp_seconds', values: 60x30}
    alert_rule_test:
      - {eval_time: 21m, alertname: EvenhandMonitorNotUpdating, exp_alerts: []}
      - eval_time: 22m
        alertname: EvenhandMonitorNotUpdating
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The fairness monitor's figures are out of date.
              description: >-
                The monitor has not brought its figures up to date for 10 minutes or more, so its verdicts leave out
                every student graded since.
              runbook_url: docs/runbooks/monitor-down.md
      - {eval_time: 11m, alertname: EvenhandQueuesUnreadable, exp_alerts: []}
      - eval_time: 12m
        alertname: EvenhandQueuesUnreadable
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The monitor cannot reach the broker or the store.
              description: >-
                The monitor has been unable to read the queues for 5 minutes or more; if the broker or the store is
                down, no student is getting a result.
              runbook_url: docs/runbooks/service-down.md
      - {eval_time: 22m, alertname: EvenhandMonitorAbsent, exp_alerts: []}

  - name: no replica of one service answers, and one of another does
    interval: 1m
    input_series:
      - {series: 'up{job="evenhand-grader", instance="a"}', values: 1 0x9}
      - {series: 'up{job="evenhand-critic", instance="a"}', values: 0x9}
      - {series: 'up{job="evenhand-critic", instance="b"}', values: 1x9}
    alert_rule_test:
      - {eval_time: 5m, alertname: EvenhandServiceDown, exp_alerts: []}
      - eval_time: 6m
        alertname: EvenhandServiceDown
        exp_alerts:
          - exp_labels: {severity: critical, job: evenhand-grader}
            exp_annotations:
              summary: evenhand-grader is down.
              description: >-
                No replica of evenhand-grader has answered Prometheus for 5 minutes or more, so students' sessions
                are not getting past it.
              runbook_url: docs/runbooks/service-down.md

  - name: a service has no pods left
    interval: 1m
    input_series:
      - {series: 'up{job="evenhand-ingest"}', values: 1 stale}
    alert_rule_test:
      - {eval_time: 5m, alertname: EvenhandServiceDown, exp_alerts: []}
      - eval_time: 6m
        alertname: EvenhandServiceDown
        exp_alerts:
          - exp_labels: {severity: critical, job: evenhand-ingest}
            exp_annotations:
              summary: evenhand-ingest is down.
              description: >-
                No replica of evenhand-ingest has answered Prometheus for 5 minutes or more, so students' sessions
                are not getting past it.
              runbook_url: docs/runbooks/service-down.md

  - name: backlogs
    interval: 1m
    input_series:
      - {series: 'evenhand_backlog_age_seconds{queue="critic-live"}', values: 1801x9}
      - {series: 'evenhand_backlog_age_seconds{queue="grader-live"}', values: 1800x9}
      - {series: 'evenhand_backlog_age_seconds{queue="grader-background"}', values: 21601x9}
      - {series: 'evenhand_backlog_age_seconds{queue="grader-shadow"}', values: 21600x9}
      - {series: 'evenhand_backlog_messages{queue="critic-live"}', values: 40x9}
      - {series: 'evenhand_backlog_messages{queue="grader-background"}', values: 900x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandResultsLate, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandResultsLate
        exp_alerts:
          - exp_labels: {severity: critical, queue: critic-live}
            exp_annotations:
              summary: Students' results are stuck in critic-live.
              description: >-
                Students' results are late: 40 messages wait in critic-live, the oldest for 30m 1s.
              runbook_url: docs/runbooks/backlog.md
      - eval_time: 5m
        alertname: EvenhandBacklogOld
        exp_alerts:
          - exp_labels: {severity: warning, queue: grader-background}
            exp_annotations:
              summary: Work is stuck in grader-background.
              description: >-
                900 messages wait in grader-background, the oldest for 6h 0m 1s, which delays the probes, regrades
                or notices that pass through it.
              runbook_url: docs/runbooks/backlog.md

  - name: a pause excuses the critic's backlog, and is itself a ticket after four hours
    interval: 1m
    input_series:
      - {series: 'evenhand_paused_seconds', values: 14400x9 14401x9}
      - {series: 'evenhand_backlog_age_seconds{queue="critic-live"}', values: 30000x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: EvenhandResultsLate, exp_alerts: []}
      - {eval_time: 9m, alertname: EvenhandBacklogOld, exp_alerts: []}
      - {eval_time: 9m, alertname: EvenhandScoresPaused, exp_alerts: []}
      - eval_time: 15m
        alertname: EvenhandScoresPaused
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Scores are still paused.
              description: >-
                No student has been given a new score for 4h 0m 1s.
              runbook_url: docs/runbooks/paused.md

  - name: dead letters and missing events
    interval: 1m
    input_series:
      - {series: 'evenhand_dead_letters{queue="grader-live"}', values: 1x20}
      - {series: 'evenhand_dead_letters{queue="critic-live"}', values: 0x20}
      - {series: 'evenhand_events_unaccounted', values: 0x9 1 0x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: EvenhandDeadLetters, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, queue: grader-live}
            exp_annotations:
              summary: Messages from grader-live have been set aside.
              description: >-
                1 messages from grader-live could not be handled, and the students they concern get no outcome until
                someone acts.
              runbook_url: docs/runbooks/dead-letters.md
      - {eval_time: 9m, alertname: EvenhandEventsUnaccounted, exp_alerts: []}
      - eval_time: 15m
        alertname: EvenhandEventsUnaccounted
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Accepted events have gone missing.
              description: >-
                1 accepted events are neither finished, queued nor dead, so those students will get no result.
              runbook_url: docs/runbooks/events-unaccounted.md

  - name: 11% of calls fail, 9% fail, and too few fail to tell
    interval: 1m
    input_series:
      - {series: 'evenhand_model_calls_total{model="m"}', values: 0+89x20}
      - {series: 'evenhand_model_errors_total{model="m", kind="unavailable"}', values: 0+11x20}
      - {series: 'evenhand_model_calls_total{model="fine"}', values: 0+91x20}
      - {series: 'evenhand_model_errors_total{model="fine", kind="unavailable"}', values: 0+9x20}
      - {series: 'evenhand_model_calls_total{model="idle"}', values: 0x20}
      - {series: 'evenhand_model_errors_total{model="idle", kind="unavailable"}', values: 0x9 2x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: EvenhandModelErrors, exp_alerts: []}
      - eval_time: 20m
        alertname: EvenhandModelErrors
        exp_alerts:
          - exp_labels: {severity: warning, model: m}
            exp_annotations:
              summary: Calls to m are failing.
              description: >-
                11% of calls to m failed in the last 15 minutes, so students' results are late or unscored.
              runbook_url: docs/runbooks/model-errors.md

  - name: a provider refuses everything, and a model has no price
    interval: 1m
    input_series:
      - {series: 'evenhand_model_blocked{model="m", cause="region"}', values: 0x9 1x20}
      - {series: 'evenhand_model_blocked{model="m", cause="unknown"}', values: 0x30}
      - {series: 'evenhand_model_unpriced_calls_total{model="m"}', values: 0x9 1+1x20}
      - {series: 'evenhand_model_unpriced_calls_total{model="priced"}', values: 0x30}
    alert_rule_test:
      - {eval_time: 12m, alertname: EvenhandModelBlocked, exp_alerts: []}
      - {eval_time: 12m, alertname: EvenhandModelCostUnknown, exp_alerts: []}
      - eval_time: 20m
        alertname: EvenhandModelBlocked
        exp_alerts:
          - exp_labels: {severity: critical, model: m, cause: region}
            exp_annotations:
              summary: The provider of m refuses every request.
              description: >-
                Even a made-up request to m is refused (cause: region), so students' sessions wait until that is
                mended.
              runbook_url: docs/runbooks/model-errors.md
      - eval_time: 20m
        alertname: EvenhandModelCostUnknown
        exp_alerts:
          - exp_labels: {severity: warning, model: m}
            exp_annotations:
              summary: The cost of m is unknown.
              description: >-
                No price is known for m, so no budget or spending cap counts its calls; students are not affected.
              runbook_url: docs/runbooks/model-spending.md

  - name: one group's images are unreadable
    interval: 1m
    input_series:
      - {series: 'evenhand_monitor_updated_timestamp_seconds', values: 0+60x30}
      - {series: 'evenhand_unreadable_images_verdict{by="device", group="phone", verdict="found"}', values: 0x9 1x20}
      - {series: 'evenhand_unreadable_images_verdict{by="device", group="laptop", verdict="clear"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 12m, alertname: EvenhandGroupImagesUnreadable, exp_alerts: []}
      - eval_time: 20m
        alertname: EvenhandGroupImagesUnreadable
        exp_alerts:
          - exp_labels: {severity: warning, by: device, group: phone, verdict: found}
            exp_annotations:
              summary: Whiteboards of device "phone" go unread more often than others.
              description: >-
                More of the images of students of device "phone" are unreadable than of everyone else's, so more of
                their work is missing from their scores.
              runbook_url: docs/runbooks/group-images-unreadable.md

  - name: one group's attempts cannot be checked
    interval: 1m
    input_series:
      - {series: 'evenhand_monitor_updated_timestamp_seconds', values: 0+60x30}
      - {series: 'evenhand_unchecked_attempts_verdict{by="device", group="phone", verdict="found"}', values: 0x9 1x20}
      - {series: 'evenhand_unchecked_attempts_verdict{by="device", group="laptop", verdict="clear"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 12m, alertname: EvenhandGroupAttemptsUnchecked, exp_alerts: []}
      - eval_time: 20m
        alertname: EvenhandGroupAttemptsUnchecked
        exp_alerts:
          - exp_labels: {severity: warning, by: device, group: phone, verdict: found}
            exp_annotations:
              summary: Attempts of device "phone" go unchecked more often than others.
              description: >-
                Students of device "phone" work on problems that are not in the chat more often than everyone else, so
                more of their work is missing from their scores.
              runbook_url: docs/runbooks/group-attempts-unchecked.md

  - name: forecasts, by bias_points (low)
    interval: 1m
    input_series:
      - {series: 'evenhand_next_session_bias_points{by="all", group="all", bound="low"}', values: 3x14 3.1x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: EvenhandForecastsOff, exp_alerts: []}
      - eval_time: 25m
        alertname: EvenhandForecastsOff
        exp_alerts: &forecasts_off
          - exp_labels: {severity: warning, by: all, group: all}
            exp_annotations:
              summary: Forecasts for all "all" miss the next session.
              description: >-
                Forecasts for students of all "all" run high or low, hold too few results, or do worse than the course's
                mean. This says nothing of the grader's fairness.
              runbook_url: docs/runbooks/forecasts-off.md

  - name: forecasts, by bias_points (high)
    interval: 1m
    input_series:
      - {series: 'evenhand_next_session_bias_points{by="all", group="all", bound="high"}', values: -3x14 -3.1x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: EvenhandForecastsOff, exp_alerts: []}
      - eval_time: 25m
        alertname: EvenhandForecastsOff
        exp_alerts: *forecasts_off

  - name: forecasts, by coverage_ratio (high)
    interval: 1m
    input_series:
      - {series: 'evenhand_next_session_coverage_ratio{by="all", group="all", bound="high"}', values: 0.6x14 0.59x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: EvenhandForecastsOff, exp_alerts: []}
      - eval_time: 25m
        alertname: EvenhandForecastsOff
        exp_alerts: *forecasts_off

  - name: forecasts, by gain_points (high)
    interval: 1m
    input_series:
      - {series: 'evenhand_next_session_gain_points{by="all", group="all", bound="high"}', values: -1x14 -1.1x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: EvenhandForecastsOff, exp_alerts: []}
      - eval_time: 25m
        alertname: EvenhandForecastsOff
        exp_alerts: *forecasts_off

  - name: spending
    interval: 1m
    input_series:
      - {series: 'evenhand_model_cost_usd_total{model="m"}', values: 0x9 90x20 120x20}
    alert_rule_test:
      - {eval_time: 30m, alertname: EvenhandModelSpendingHigh, exp_alerts: []}
      - eval_time: 40m
        alertname: EvenhandModelSpendingHigh
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Model spending is over the daily budget.
              description: >-
                Model calls cost 120 US dollars at list prices in the last 24 hours, which is over the budget;
                students are not affected.
              runbook_url: docs/runbooks/model-spending.md

  - name: people are waiting
    interval: 1m
    input_series:
      - {series: 'evenhand_erasure_oldest_seconds', values: 3600x9 3601x9}
      - {series: 'evenhand_review_oldest_seconds{queue="held"}', values: 259201x9}
      - {series: 'evenhand_review_oldest_seconds{queue="appeal"}', values: 259200x9}
      - {series: 'evenhand_review_oldest_seconds{queue="sample"}', values: 999999x9}
    alert_rule_test:
      - {eval_time: 9m, alertname: EvenhandErasureOverdue, exp_alerts: []}
      - eval_time: 15m
        alertname: EvenhandErasureOverdue
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A student's erasure has not finished.
              description: >-
                A student was to be erased 1h 0m 1s ago, and some service still holds their records.
              runbook_url: docs/runbooks/erasure-overdue.md
      - {eval_time: 4m, alertname: EvenhandReviewsWaiting, exp_alerts: []}
      - eval_time: 5m
        alertname: EvenhandReviewsWaiting
        exp_alerts:
          - exp_labels: {severity: warning, queue: held}
            exp_annotations:
              summary: Students are waiting for a reviewer.
              description: >-
                A student in the held queue has waited 3d 0h 0m 1s for a person to look at their session.
              runbook_url: docs/runbooks/reviews-waiting.md

  - name: the heartbeat needs nothing
    interval: 1m
    alert_rule_test:
      - eval_time: 0m
        alertname: EvenhandHeartbeat
        exp_alerts:
          - exp_labels: {severity: none}
            exp_annotations:
              summary: Alerting works.
              description: >-
                This always fires. If it stops arriving, no other alert will arrive either.
              runbook_url: docs/runbooks/heartbeat.md
