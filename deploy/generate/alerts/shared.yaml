# The source of the Prometheus rules, with the files beside it. Run `scripts/generate` after a change.
#
# In a summary or description, <name> is one of the alert's labels, or else one of the figures
# below; <name.bound> picks a figure's `estimate`, `low` or `high`.

# Put the address of your copy in front, such as https://git.example.org/evenhand/blob/main/.
runbooks: docs/runbooks

# Change the address to that of the monitor's page, as whoever is paged reaches it.
incident_urls:
  EvenhandGroupUnderScored: >-
    http://127.0.0.1:8000/?grader={{ $labels.grader | urlquery }}#incident-<incident>

# Each of these metrics of the monitor is recorded as evenhand:NAME:held, with only these labels.
# That series keeps its last value for as long as the monitor is away, so that no alert resolves
# until the monitor itself says that the trouble is over.
held:
  monitor_updated_timestamp_seconds: []
  grader_shadow: [grader]
  gap_verdict: [grader, by, group, verdict]
  gap_shape_found: [grader, by, group, shape]
  marks_verdict: [grader, by, group, verdict]
  marks_reliability: [grader]
  left_unwatched: [limit]
  group_outcome_verdict: [grader, by, group, status, verdict]
  unreadable_images_verdict: [by, group, verdict]
  unchecked_attempts_verdict: [by, group, verdict]
  next_session_bias_points: [by, group, bound]
  next_session_coverage_ratio: [by, group, bound]
  next_session_gain_points: [by, group, bound]
  failure_verdict: [grader, failure, verdict]
  scale_mismatch: [grader]
  probe_finding: [grader, probe]
  probe_verdict: [grader, probe, verdict]
  repeat_verdict: [grader, verdict]
  known_answers_verdict: [grader, verdict]
  pipeline_updated_timestamp_seconds: []
  backlog_age_seconds: [queue]
  dead_letters: [queue]
  paused_seconds: []
  scoped_pause_seconds: []
  events_unaccounted: []

figures:
  gap: {metric: gap_finding_sd, labels: [grader, by, group], format: "%+.2f"}
  incident: {metric: incident, labels: [grader, by, group], format: "%.0f"}
  marks_gap: {metric: marks_finding_sd, labels: [grader, by, group], format: "%+.2f"}
  shape_size: {metric: gap_shape, labels: [grader, by, group, shape], format: "%+.2f"}
  gap_students: {metric: gap_finding_students, labels: [grader, by, group], format: "%.0f"}
  students: {metric: group_students, labels: [grader, by, group], format: "%.0f"}
  needed: {metric: group_students_needed, labels: [grader, by, group], format: "%.0f"}
  lost: {metric: group_outcome_ratio, labels: [grader, by, group, status], format: percent}
  excess:
    {metric: group_outcome_excess_ratio, labels: [grader, by, group, status], format: percent}
  measure: {metric: failure, labels: [grader, failure], format: "%.2f"}
  share: {metric: failure, labels: [grader, failure], format: percent}
  shift: {metric: probe_shift_sd, labels: [grader, probe], format: "%+.2f"}
  pairs: {metric: probe_pairs, labels: [grader, probe], format: "%.0f"}
  repeat_sd: {metric: repeat_sd, labels: [grader], format: "%.2f"}
  separation: {metric: known_answers_separation_ratio, labels: [grader], format: "%.2f"}
  icc: {metric: repeat_icc, labels: [grader], format: "%.2f"}
  level_changes: {metric: repeat_level_change_ratio, labels: [grader], format: percent}
  backlog: {metric: backlog_messages, labels: [queue], format: "%.0f"}
