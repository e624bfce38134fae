defaults: {severity: warning, for: 5m, keep_firing_for: 5m}

records:
  # Yours to set.
  evenhand:daily_budget:usd: vector(100)
  # A paused critic's backlog is meant to grow.
  evenhand:backlog_age_seconds:unpaused: |
    evenhand:backlog_age_seconds:held unless (
      evenhand:backlog_age_seconds:held{queue=~"critic-.*|reports-.*"}
      and on () evenhand:paused_seconds:held > 0
    )

alerts:
  - alert: EvenhandMonitorAbsent
    severity: critical
    runbook: monitor-down
    expr: absent(evenhand_monitor_updated_timestamp_seconds)
    summary: The fairness monitor is not reporting.
    description: >-
      Prometheus has had no figures from the monitor for 5 minutes or more, so every student is
      being graded unwatched.

  - alert: EvenhandMonitorNotUpdating
    severity: critical
    runbook: monitor-down
    expr: time() - evenhand:monitor_updated_timestamp_seconds:held > 600
    for: 10m
    summary: The fairness monitor's figures are out of date.
    description: >-
      The monitor has not brought its figures up to date for 10 minutes or more, so its verdicts
      leave out every student graded since.

  - alert: EvenhandQueuesUnreadable
    severity: critical
    runbook: service-down
    expr: time() - evenhand:pipeline_updated_timestamp_seconds:held > 300
    summary: The monitor cannot reach the broker or the store.
    description: >-
      The monitor has been unable to read the queues for 5 minutes or more; if the broker or the
      store is down, no student is getting a result.

  - alert: EvenhandServiceDown
    severity: critical
    runbook: service-down
    expr: |
      max by (job) (up{job=~"evenhand-(ingest|grader|critic|reports)"}) == 0
      or max by (job) (max_over_time(up{job=~"evenhand-(ingest|grader|critic|reports)"}[1d]))
        unless on (job) up
    summary: <job> is down.
    description: >-
      No replica of <job> has answered Prometheus for 5 minutes or more, so students' sessions are
      not getting past it.

  - alert: EvenhandResultsLate
    severity: critical
    runbook: backlog
    expr: |
      evenhand:backlog_age_seconds:unpaused{
        queue=~"ingest-(inbox|boards)|(grader|critic)-(live|answers)|(monitor|reports)-results|monitor-people"
      } > 1800
    summary: Students' results are stuck in <queue>.
    description: >-
      Students' results are late: <backlog> messages wait in <queue>, the oldest for
      {{ $value | humanizeDuration }}.

  - alert: EvenhandBacklogOld
    runbook: backlog
    expr: evenhand:backlog_age_seconds:unpaused > 6 * 3600
    summary: Work is stuck in <queue>.
    description: >-
      <backlog> messages wait in <queue>, the oldest for {{ $value | humanizeDuration }}, which
      delays the probes, regrades or notices that pass through it.

  - alert: EvenhandScoresPaused
    runbook: paused
    expr: evenhand:paused_seconds:held > 4 * 3600
    summary: Scores are still paused.
    description: No student has been given a new score for {{ $value | humanizeDuration }}.

  - alert: EvenhandDeadLetters
    runbook: dead-letters
    expr: evenhand:dead_letters:held > 0
    summary: Messages from <queue> have been set aside.
    description: >-
      {{ $value }} messages from <queue> could not be handled, and the students they concern get no
      outcome until someone acts.

  - alert: EvenhandEventsUnaccounted
    severity: critical
    runbook: events-unaccounted
    # A steady stream can hide a small loss for a count or two.
    expr: max_over_time(evenhand:events_unaccounted:held[15m]) > 0
    summary: Accepted events have gone missing.
    description: >-
      {{ $value }} accepted events are neither finished, queued nor dead, so those students will get
      no result.

  - alert: EvenhandModelErrors
    runbook: model-errors
    expr: |
      (sum by (model) (increase(evenhand_model_errors_total[15m])) > 5)
      / (
        sum by (model) (increase(evenhand_model_calls_total[15m]))
        + sum by (model) (increase(evenhand_model_errors_total{kind!="unreadable"}[15m]))
      ) > 0.1
    summary: Calls to <model> are failing.
    description: >-
      {{ $value | humanizePercentage }} of calls to <model> failed in the last 15 minutes, so
      students' results are late or unscored.

  - alert: EvenhandModelBlocked
    severity: critical
    runbook: model-errors
    expr: max by (model, cause) (evenhand_model_blocked) == 1
    summary: The provider of <model> refuses every request.
    description: >-
      Even a made-up request to <model> is refused (cause: <cause>), so students' sessions wait
      until that is mended.

  - alert: EvenhandModelCostUnknown
    runbook: model-spending
    expr: sum by (model) (increase(evenhand_model_unpriced_calls_total[1h])) > 0
    keep_firing_for: 1h
    summary: The cost of <model> is unknown.
    description: >-
      No price is known for <model>, so no budget or spending cap counts its calls; students are
      not affected.

  - alert: EvenhandModelSpendingHigh
    runbook: model-spending
    expr: sum(increase(evenhand_model_cost_usd_total[1d])) > on () evenhand:daily_budget:usd
    keep_firing_for: 1h
    summary: Model spending is over the daily budget.
    description: >-
      Model calls cost {{ $value | printf "%.0f" }} US dollars at list prices in the last 24 hours,
      which is over the budget; students are not affected.

  - alert: EvenhandGroupImagesUnreadable
    runbook: group-images-unreadable
    expr: evenhand:unreadable_images_verdict:held{verdict="found"} == 1
    keep_firing_for: 30m
    summary: Whiteboards of <by> "<group>" go unread more often than others.
    description: >-
      More of the images of students of <by> "<group>" are unreadable than of everyone else's, so
      more of their work is missing from their scores.

  - alert: EvenhandGroupAttemptsUnchecked
    runbook: group-attempts-unchecked
    expr: evenhand:unchecked_attempts_verdict:held{verdict="found"} == 1
    keep_firing_for: 30m
    summary: Attempts of <by> "<group>" go unchecked more often than others.
    description: >-
      Students of <by> "<group>" work on problems that are not in the chat more often than everyone
      else, so more of their work is missing from their scores.

  - alert: EvenhandForecastsOff
    runbook: forecasts-off
    expr: |
      count by (by, group) (
        evenhand:next_session_bias_points:held{bound="low"} > 3
        or evenhand:next_session_bias_points:held{bound="high"} < -3
        or evenhand:next_session_coverage_ratio:held{bound="high"} < 0.6
        or evenhand:next_session_gain_points:held{bound="high"} < -1
      )
    keep_firing_for: 30m
    summary: Forecasts for <by> "<group>" miss the next session.
    description: >-
      Forecasts for students of <by> "<group>" run high or low, hold too few results, or do worse
      than the course's mean. This says nothing of the grader's fairness.

  - alert: EvenhandErasureOverdue
    runbook: erasure-overdue
    expr: max(evenhand_erasure_oldest_seconds) > 3600
    keep_firing_for: 15m
    summary: A student's erasure has not finished.
    description: >-
      A student was to be erased {{ $value | humanizeDuration }} ago, and some service still holds
      their records.

  - alert: EvenhandReviewsWaiting
    runbook: reviews-waiting
    expr: max by (queue) (evenhand_review_oldest_seconds{queue=~"held|appeal"}) > 3 * 86400
    keep_firing_for: 15m
    summary: Students are waiting for a reviewer.
    description: >-
      A student in the <queue> queue has waited {{ $value | humanizeDuration }} for a person to
      look at their session.

  - alert: EvenhandHeartbeat
    severity: none
    runbook: heartbeat
    expr: vector(1)
    for: null
    keep_firing_for: null
    summary: Alerting works.
    description: This always fires. If it stops arriving, no other alert will arrive either.
