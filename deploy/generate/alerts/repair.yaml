defaults: {severity: warning, for: 5m, keep_firing_for: 5m}

records: {}

alerts:
  - alert: EvenhandSomeScoresPaused
    runbook: paused
    expr: evenhand:scoped_pause_seconds:held > 4 * 3600
    summary: Some scores are still paused.
    description: A pause with a scope has held scores back for {{ $value | humanizeDuration }}.
