# A verdict can flicker at its boundary, so an alert outlasts it by half an hour.
# No student sees the scores of a candidate in shadow, so it has one alert of its own instead.
defaults:
  severity: warning
  for: 2m
  keep_firing_for: 30m
  unless: on (grader) evenhand:grader_shadow:held == 1

records:
  # When each open question was first seen to be open. Unlike a `for` of many days, this survives
  # a day without Prometheus.
  evenhand:gap_undecided:since: |
    (last_over_time(evenhand:gap_undecided:since[1d]) and on (grader, by, group)
      evenhand:gap_verdict:held{verdict="not_enough_evidence"} == 1)
    or max by (grader, by, group) (evenhand:gap_verdict:held{verdict="not_enough_evidence"} == 1)
      * time()
  evenhand:unwatched:since: |
    (last_over_time(evenhand:unwatched:since[1d]) or vector(time()))
    and on () (sum(last_over_time(evenhand_sessions_total{status="graded"}[1d])) > 0)
    unless on () evenhand:gap_verdict:held{grader="evenhand"}

alerts:
  - alert: EvenhandGroupUnderScored
    severity: critical
    runbook: group-under-scored
    expr: evenhand:gap_verdict:held{verdict="under_scored"} == 1
    summary: <grader> scores students of <by> "<group>" too low.
    description: >-
      Grader <grader> scores students of <by> "<group>" <gap.estimate> SD against others of equal
      ability (interval <gap.low> to <gap.high>, from <gap_students> students), and the gap holds
      at any plausible reliability of the test.

  - alert: EvenhandGroupScoredUnevenly
    runbook: group-scored-unevenly
    expr: evenhand:gap_shape_found:held == 1
    summary: <grader> scores students of <by> "<group>" unevenly (<shape>).
    description: >-
      Under grader <grader>, students of <by> "<group>" differ from others in a way that their mean
      does not show (<shape>, <shape_size.estimate>), so they cannot be cleared.

  - alert: EvenhandGroupOverScored
    runbook: group-over-scored
    expr: evenhand:gap_verdict:held{verdict="over_scored"} == 1
    for: 10m  # longer than the page that would inhibit it
    summary: <grader> scores students of <by> "<group>" too high.
    description: >-
      Grader <grader> scores students of <by> "<group>" <gap.estimate> SD against others of equal
      ability (interval <gap.low> to <gap.high>, from <gap_students> students).

  - alert: EvenhandUnderScoredAgainstMarks
    severity: critical
    runbook: gap-against-marks
    expr: evenhand:marks_verdict:held{verdict="under_scored"} == 1
    summary: <grader> scores students of <by> "<group>" too low, against blind marks.
    description: >-
      Grader <grader> scores students of <by> "<group>" <marks_gap.estimate> SD against others whose
      work blind markers rate alike (interval <marks_gap.low> to <marks_gap.high>).

  - alert: EvenhandOverScoredAgainstMarks
    runbook: gap-against-marks
    # One group scored low makes the others look high.
    expr: |
      evenhand:marks_verdict:held{verdict="over_scored"} == 1
      unless on (grader, by) evenhand:marks_verdict:held{verdict="under_scored"} == 1
    for: 10m
    summary: <grader> scores students of <by> "<group>" too high, against blind marks.
    description: >-
      Grader <grader> scores students of <by> "<group>" <marks_gap.estimate> SD against others whose
      work blind markers rate alike (interval <marks_gap.low> to <marks_gap.high>).

  - alert: EvenhandMarkersDisagree
    runbook: gap-against-marks
    expr: evenhand:marks_reliability:held < 0.5
    for: 1h
    summary: Blind markers disagree, so their marks say little about <grader>.
    description: >-
      Two markers of one session correlate at {{ $value | printf "%.2f" }}, so a verdict on grader
      <grader> will take many more marks.

  - alert: EvenhandGroupSessionsLost
    runbook: group-sessions-lost
    expr: evenhand:group_outcome_verdict:held{verdict="found"} == 1
    summary: Sessions of <by> "<group>" end <status> more often than others.
    description: >-
      Under grader <grader>, <lost> of the sessions of students of <by> "<group>" end <status>
      and get no score; that share less everyone else's is <excess.estimate> (interval <excess.low>
      to <excess.high>).

  - alert: EvenhandEvidenceLacking
    runbook: evidence-lacking
    expr: time() - evenhand:gap_undecided:since > 30 * 86400
    summary: Nobody knows yet whether <grader> is fair to <by> "<group>".
    description: >-
      Students of <by> "<group>" have had no verdict on grader <grader> for {{ $value |
      humanizeDuration }}; <students> have a test score to compare, and the number still needed is
      <needed>.

  - alert: EvenhandNoGroupsWatched
    runbook: evidence-lacking
    expr: time() - evenhand:unwatched:since > 7 * 86400
    summary: Students are being graded, and no group is being watched.
    description: >-
      Students have been graded for {{ $value | humanizeDuration }} with no group to compare, so a
      bias against any of them would go unseen.

  - alert: EvenhandScaleMismatch
    runbook: evidence-lacking
    expr: evenhand:scale_mismatch:held == 1
    summary: The scores of <grader> are not on the test's scale.
    description: >-
      The scores of grader <grader> and the test scores are evidently on different scales, so no
      group's gap can be believed.

  - alert: EvenhandLeftUnwatched
    runbook: left-unwatched
    expr: evenhand:left_unwatched:held > 0
    for: 10m
    summary: Some <limit> are not being watched.
    description: >-
      The monitor's limit on <limit> leaves {{ $value }} of them out, so harm there would raise no
      alert.
