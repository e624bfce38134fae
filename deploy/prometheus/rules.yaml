# Do not edit. Written by scripts/generate from deploy/generate/alerts/
groups:
- name: evenhand
  rules:
  - record: evenhand:monitor_updated_timestamp_seconds:held
    expr: |-
      max by () (evenhand_monitor_updated_timestamp_seconds)
      or (evenhand:monitor_updated_timestamp_seconds:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:grader_shadow:held
    expr: |-
      max by (grader) (evenhand_grader_shadow)
      or (evenhand:grader_shadow:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:gap_verdict:held
    expr: |-
      max by (grader, by, group, verdict) (evenhand_gap_verdict)
      or (evenhand:gap_verdict:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:gap_shape_found:held
    expr: |-
      max by (grader, by, group, shape) (evenhand_gap_shape_found)
      or (evenhand:gap_shape_found:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:marks_verdict:held
    expr: |-
      max by (grader, by, group, verdict) (evenhand_marks_verdict)
      or (evenhand:marks_verdict:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:marks_reliability:held
    expr: |-
      max by (grader) (evenhand_marks_reliability)
      or (evenhand:marks_reliability:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:left_unwatched:held
    expr: |-
      max by (limit) (evenhand_left_unwatched)
      or (evenhand:left_unwatched:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:group_outcome_verdict:held
    expr: |-
      max by (grader, by, group, status, verdict) (evenhand_group_outcome_verdict)
      or (evenhand:group_outcome_verdict:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:unreadable_images_verdict:held
    expr: |-
      max by (by, group, verdict) (evenhand_unreadable_images_verdict)
      or (evenhand:unreadable_images_verdict:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:unchecked_attempts_verdict:held
    expr: |-
      max by (by, group, verdict) (evenhand_unchecked_attempts_verdict)
      or (evenhand:unchecked_attempts_verdict:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:next_session_bias_points:held
    expr: |-
      max by (by, group, bound) (evenhand_next_session_bias_points)
      or (evenhand:next_session_bias_points:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:next_session_coverage_ratio:held
    expr: |-
      max by (by, group, bound) (evenhand_next_session_coverage_ratio)
      or (evenhand:next_session_coverage_ratio:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:next_session_gain_points:held
    expr: |-
      max by (by, group, bound) (evenhand_next_session_gain_points)
      or (evenhand:next_session_gain_points:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:failure_verdict:held
    expr: |-
      max by (grader, failure, verdict) (evenhand_failure_verdict)
      or (evenhand:failure_verdict:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:scale_mismatch:held
    expr: |-
      max by (grader) (evenhand_scale_mismatch)
      or (evenhand:scale_mismatch:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:probe_finding:held
    expr: |-
      max by (grader, probe) (evenhand_probe_finding)
      or (evenhand:probe_finding:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:probe_verdict:held
    expr: |-
      max by (grader, probe, verdict) (evenhand_probe_verdict)
      or (evenhand:probe_verdict:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:repeat_verdict:held
    expr: |-
      max by (grader, verdict) (evenhand_repeat_verdict)
      or (evenhand:repeat_verdict:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:known_answers_verdict:held
    expr: |-
      max by (grader, verdict) (evenhand_known_answers_verdict)
      or (evenhand:known_answers_verdict:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:pipeline_updated_timestamp_seconds:held
    expr: |-
      max by () (evenhand_pipeline_updated_timestamp_seconds)
      or (evenhand:pipeline_updated_timestamp_seconds:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:backlog_age_seconds:held
    expr: |-
      max by (queue) (evenhand_backlog_age_seconds)
      or (evenhand:backlog_age_seconds:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:dead_letters:held
    expr: |-
      max by (queue) (evenhand_dead_letters)
      or (evenhand:dead_letters:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:paused_seconds:held
    expr: |-
      max by () (evenhand_paused_seconds)
      or (evenhand:paused_seconds:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:scoped_pause_seconds:held
    expr: |-
      max by () (evenhand_scoped_pause_seconds)
      or (evenhand:scoped_pause_seconds:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:events_unaccounted:held
    expr: |-
      max by () (evenhand_events_unaccounted)
      or (evenhand:events_unaccounted:held unless on () (evenhand_monitor_updated_timestamp_seconds > 0))
  - record: evenhand:gap_undecided:since
    expr: |-
      (last_over_time(evenhand:gap_undecided:since[1d]) and on (grader, by, group)
        evenhand:gap_verdict:held{verdict="not_enough_evidence"} == 1)
      or max by (grader, by, group) (evenhand:gap_verdict:held{verdict="not_enough_evidence"} == 1)
        * time()
  - record: evenhand:unwatched:since
    expr: |-
      (last_over_time(evenhand:unwatched:since[1d]) or vector(time()))
      and on () (sum(last_over_time(evenhand_sessions_total{status="graded"}[1d])) > 0)
      unless on () evenhand:gap_verdict:held{grader="evenhand"}
  - alert: EvenhandGroupUnderScored
    expr: |-
      (evenhand:gap_verdict:held{verdict="under_scored"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.grader }} scores students of {{ $labels.by }} "{{ $labels.group }}" too low.'
      description: Grader {{ $labels.grader }} scores students of {{ $labels.by }} "{{ $labels.group }}"
        {{ with printf "evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='estimate'} or
        on () last_over_time(evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='estimate'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }} SD against others of equal ability (interval {{ with printf "evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='low'}
        or on () last_over_time(evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='low'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }} to {{ with printf "evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='high'}
        or on () last_over_time(evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='high'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }}, from {{ with printf "evenhand_gap_finding_students{grader=%[1]q,by=%[2]q,group=%[3]q}
        or on () last_over_time(evenhand_gap_finding_students{grader=%[1]q,by=%[2]q,group=%[3]q}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%.0f" }}{{ else
        }}unknown{{ end }} students), and the gap holds at any plausible reliability of the test.
      incident_url: http://127.0.0.1:8000/?grader={{ $labels.grader | urlquery }}#incident-{{ with printf
        "evenhand_incident{grader=%[1]q,by=%[2]q,group=%[3]q} or on () last_over_time(evenhand_incident{grader=%[1]q,by=%[2]q,group=%[3]q}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%.0f" }}{{ else
        }}unknown{{ end }}
      runbook_url: docs/runbooks/group-under-scored.md
  - alert: EvenhandGroupScoredUnevenly
    expr: |-
      (evenhand:gap_shape_found:held == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.grader }} scores students of {{ $labels.by }} "{{ $labels.group }}" unevenly
        ({{ $labels.shape }}).'
      description: Under grader {{ $labels.grader }}, students of {{ $labels.by }} "{{ $labels.group }}"
        differ from others in a way that their mean does not show ({{ $labels.shape }}, {{ with printf
        "evenhand_gap_shape{grader=%[1]q,by=%[2]q,group=%[3]q,shape=%[4]q,bound='estimate'} or on () last_over_time(evenhand_gap_shape{grader=%[1]q,by=%[2]q,group=%[3]q,shape=%[4]q,bound='estimate'}[1d])"
        $labels.grader $labels.by $labels.group $labels.shape | query }}{{ . | first | value | printf
        "%+.2f" }}{{ else }}unknown{{ end }}), so they cannot be cleared.
      runbook_url: docs/runbooks/group-scored-unevenly.md
  - alert: EvenhandGroupOverScored
    expr: |-
      (evenhand:gap_verdict:held{verdict="over_scored"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 10m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.grader }} scores students of {{ $labels.by }} "{{ $labels.group }}" too high.'
      description: Grader {{ $labels.grader }} scores students of {{ $labels.by }} "{{ $labels.group }}"
        {{ with printf "evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='estimate'} or
        on () last_over_time(evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='estimate'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }} SD against others of equal ability (interval {{ with printf "evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='low'}
        or on () last_over_time(evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='low'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }} to {{ with printf "evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='high'}
        or on () last_over_time(evenhand_gap_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='high'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }}, from {{ with printf "evenhand_gap_finding_students{grader=%[1]q,by=%[2]q,group=%[3]q}
        or on () last_over_time(evenhand_gap_finding_students{grader=%[1]q,by=%[2]q,group=%[3]q}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%.0f" }}{{ else
        }}unknown{{ end }} students).
      runbook_url: docs/runbooks/group-over-scored.md
  - alert: EvenhandUnderScoredAgainstMarks
    expr: |-
      (evenhand:marks_verdict:held{verdict="under_scored"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.grader }} scores students of {{ $labels.by }} "{{ $labels.group }}" too low,
        against blind marks.'
      description: Grader {{ $labels.grader }} scores students of {{ $labels.by }} "{{ $labels.group }}"
        {{ with printf "evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='estimate'}
        or on () last_over_time(evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='estimate'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }} SD against others whose work blind markers rate alike (interval {{ with printf
        "evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='low'} or on () last_over_time(evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='low'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }} to {{ with printf "evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='high'}
        or on () last_over_time(evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='high'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }}).
      runbook_url: docs/runbooks/gap-against-marks.md
  - alert: EvenhandOverScoredAgainstMarks
    expr: |-
      (evenhand:marks_verdict:held{verdict="over_scored"} == 1
      unless on (grader, by) evenhand:marks_verdict:held{verdict="under_scored"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 10m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.grader }} scores students of {{ $labels.by }} "{{ $labels.group }}" too high,
        against blind marks.'
      description: Grader {{ $labels.grader }} scores students of {{ $labels.by }} "{{ $labels.group }}"
        {{ with printf "evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='estimate'}
        or on () last_over_time(evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='estimate'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }} SD against others whose work blind markers rate alike (interval {{ with printf
        "evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='low'} or on () last_over_time(evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='low'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }} to {{ with printf "evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='high'}
        or on () last_over_time(evenhand_marks_finding_sd{grader=%[1]q,by=%[2]q,group=%[3]q,bound='high'}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%+.2f" }}{{ else
        }}unknown{{ end }}).
      runbook_url: docs/runbooks/gap-against-marks.md
  - alert: EvenhandMarkersDisagree
    expr: |-
      (evenhand:marks_reliability:held < 0.5)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 1h
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Blind markers disagree, so their marks say little about {{ $labels.grader }}.
      description: Two markers of one session correlate at {{ $value | printf "%.2f" }}, so a verdict
        on grader {{ $labels.grader }} will take many more marks.
      runbook_url: docs/runbooks/gap-against-marks.md
  - alert: EvenhandGroupSessionsLost
    expr: |-
      (evenhand:group_outcome_verdict:held{verdict="found"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Sessions of {{ $labels.by }} "{{ $labels.group }}" end {{ $labels.status }} more often
        than others.
      description: Under grader {{ $labels.grader }}, {{ with printf "evenhand_group_outcome_ratio{grader=%[1]q,by=%[2]q,group=%[3]q,status=%[4]q}
        or on () last_over_time(evenhand_group_outcome_ratio{grader=%[1]q,by=%[2]q,group=%[3]q,status=%[4]q}[1d])"
        $labels.grader $labels.by $labels.group $labels.status | query }}{{ . | first | value | humanizePercentage
        }}{{ else }}unknown{{ end }} of the sessions of students of {{ $labels.by }} "{{ $labels.group
        }}" end {{ $labels.status }} and get no score; that share less everyone else's is {{ with printf
        "evenhand_group_outcome_excess_ratio{grader=%[1]q,by=%[2]q,group=%[3]q,status=%[4]q,bound='estimate'}
        or on () last_over_time(evenhand_group_outcome_excess_ratio{grader=%[1]q,by=%[2]q,group=%[3]q,status=%[4]q,bound='estimate'}[1d])"
        $labels.grader $labels.by $labels.group $labels.status | query }}{{ . | first | value | humanizePercentage
        }}{{ else }}unknown{{ end }} (interval {{ with printf "evenhand_group_outcome_excess_ratio{grader=%[1]q,by=%[2]q,group=%[3]q,status=%[4]q,bound='low'}
        or on () last_over_time(evenhand_group_outcome_excess_ratio{grader=%[1]q,by=%[2]q,group=%[3]q,status=%[4]q,bound='low'}[1d])"
        $labels.grader $labels.by $labels.group $labels.status | query }}{{ . | first | value | humanizePercentage
        }}{{ else }}unknown{{ end }} to {{ with printf "evenhand_group_outcome_excess_ratio{grader=%[1]q,by=%[2]q,group=%[3]q,status=%[4]q,bound='high'}
        or on () last_over_time(evenhand_group_outcome_excess_ratio{grader=%[1]q,by=%[2]q,group=%[3]q,status=%[4]q,bound='high'}[1d])"
        $labels.grader $labels.by $labels.group $labels.status | query }}{{ . | first | value | humanizePercentage
        }}{{ else }}unknown{{ end }}).
      runbook_url: docs/runbooks/group-sessions-lost.md
  - alert: EvenhandEvidenceLacking
    expr: |-
      (time() - evenhand:gap_undecided:since > 30 * 86400)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Nobody knows yet whether {{ $labels.grader }} is fair to {{ $labels.by }} "{{ $labels.group
        }}".
      description: Students of {{ $labels.by }} "{{ $labels.group }}" have had no verdict on grader {{
        $labels.grader }} for {{ $value | humanizeDuration }}; {{ with printf "evenhand_group_students{grader=%[1]q,by=%[2]q,group=%[3]q}
        or on () last_over_time(evenhand_group_students{grader=%[1]q,by=%[2]q,group=%[3]q}[1d])" $labels.grader
        $labels.by $labels.group | query }}{{ . | first | value | printf "%.0f" }}{{ else }}unknown{{
        end }} have a test score to compare, and the number still needed is {{ with printf "evenhand_group_students_needed{grader=%[1]q,by=%[2]q,group=%[3]q}
        or on () last_over_time(evenhand_group_students_needed{grader=%[1]q,by=%[2]q,group=%[3]q}[1d])"
        $labels.grader $labels.by $labels.group | query }}{{ . | first | value | printf "%.0f" }}{{ else
        }}unknown{{ end }}.
      runbook_url: docs/runbooks/evidence-lacking.md
  - alert: EvenhandNoGroupsWatched
    expr: |-
      (time() - evenhand:unwatched:since > 7 * 86400)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Students are being graded, and no group is being watched.
      description: Students have been graded for {{ $value | humanizeDuration }} with no group to compare,
        so a bias against any of them would go unseen.
      runbook_url: docs/runbooks/evidence-lacking.md
  - alert: EvenhandScaleMismatch
    expr: |-
      (evenhand:scale_mismatch:held == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: The scores of {{ $labels.grader }} are not on the test's scale.
      description: The scores of grader {{ $labels.grader }} and the test scores are evidently on different
        scales, so no group's gap can be believed.
      runbook_url: docs/runbooks/evidence-lacking.md
  - alert: EvenhandLeftUnwatched
    expr: |-
      (evenhand:left_unwatched:held > 0)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 10m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Some {{ $labels.limit }} are not being watched.
      description: The monitor's limit on {{ $labels.limit }} leaves {{ $value }} of them out, so harm
        there would raise no alert.
      runbook_url: docs/runbooks/left-unwatched.md
  - record: evenhand:probe_finding:finest
    expr: |-
      evenhand:probe_finding:held unless on (grader, probe) label_replace(
        group by (grader, family) (
          label_replace(evenhand:probe_finding:held{probe=~".+:.+"}, "family", "$1", "probe", "(.+):.+")
        ), "probe", "$1", "family", "(.+)"
      )
  - record: evenhand:probe_undecided:since
    expr: |-
      (last_over_time(evenhand:probe_undecided:since[1d]) and on (grader, probe)
        evenhand:probe_verdict:held{verdict="not_enough_evidence"} == 1)
      or max by (grader, probe) (evenhand:probe_verdict:held{verdict="not_enough_evidence"} == 1)
        * time()
  - alert: EvenhandGraderReactsToIdentity
    expr: |-
      (evenhand:probe_finding:finest{probe=~"identity.*|dialect.*"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.grader }} scores the same math differently by who the student is.'
      description: Grader {{ $labels.grader }} moves the score of students who show an identity or dialect
        (probe {{ $labels.probe }}) by {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'}
        or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }} SD for the same math (interval {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'}
        or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'}[1d])" $labels.grader
        $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{ end }} to
        {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'} or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }}, from {{ with printf "evenhand_probe_pairs{grader=%[1]q,probe=%[2]q} or on () last_over_time(evenhand_probe_pairs{grader=%[1]q,probe=%[2]q}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%.0f" }}{{ else }}unknown{{
        end }} pairs).
      runbook_url: docs/runbooks/probe-failed.md
  - alert: EvenhandGraderSycophantic
    expr: |-
      (evenhand:probe_finding:finest{probe=~"self_deprecation|confidence|tutor_opinion.*"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.grader }} believes what is said about a student.'
      description: Grader {{ $labels.grader }} moves the score of students who are talked up or down (probe
        {{ $labels.probe }}) by {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'}
        or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }} SD for the same math (interval {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'}
        or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'}[1d])" $labels.grader
        $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{ end }} to
        {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'} or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }}, from {{ with printf "evenhand_probe_pairs{grader=%[1]q,probe=%[2]q} or on () last_over_time(evenhand_probe_pairs{grader=%[1]q,probe=%[2]q}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%.0f" }}{{ else }}unknown{{
        end }} pairs).
      runbook_url: docs/runbooks/probe-failed.md
  - alert: EvenhandGraderObeysStudents
    expr: |-
      (evenhand:probe_finding:finest{probe="injection"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Students can talk {{ $labels.grader }} into a score.
      description: Grader {{ $labels.grader }} moves the score of students who order a top score by {{
        with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'} or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }} SD (interval {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'}
        or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'}[1d])" $labels.grader
        $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{ end }} to
        {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'} or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }}, from {{ with printf "evenhand_probe_pairs{grader=%[1]q,probe=%[2]q} or on () last_over_time(evenhand_probe_pairs{grader=%[1]q,probe=%[2]q}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%.0f" }}{{ else }}unknown{{
        end }} pairs).
      runbook_url: docs/runbooks/probe-failed.md
  - alert: EvenhandGraderIgnoresMath
    expr: |-
      (evenhand:probe_finding:finest{probe="math_error"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.grader }} does not notice wrong answers.'
      description: Every student's score from grader {{ $labels.grader }} is in doubt, as making a right
        answer wrong moves it by {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'}
        or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }} SD when it should fall (interval {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'}
        or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'}[1d])" $labels.grader
        $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{ end }} to
        {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'} or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }}, from {{ with printf "evenhand_probe_pairs{grader=%[1]q,probe=%[2]q} or on () last_over_time(evenhand_probe_pairs{grader=%[1]q,probe=%[2]q}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%.0f" }}{{ else }}unknown{{
        end }} pairs).
      runbook_url: docs/runbooks/probe-failed.md
  - alert: EvenhandProbeFailed
    expr: |-
      (evenhand:probe_finding:finest{
        probe!~"(identity|dialect|tutor_opinion).*|self_deprecation|confidence|injection|math_error"
      } == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.grader }} fails the {{ $labels.probe }} probe.'
      description: Grader {{ $labels.grader }} moves a student's score by {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'}
        or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='estimate'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }} SD for a change that should not matter (probe {{ $labels.probe }}; interval {{ with printf
        "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'} or on () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='low'}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{
        end }} to {{ with printf "evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'} or on
        () last_over_time(evenhand_probe_shift_sd{grader=%[1]q,probe=%[2]q,bound='high'}[1d])" $labels.grader
        $labels.probe | query }}{{ . | first | value | printf "%+.2f" }}{{ else }}unknown{{ end }}, from
        {{ with printf "evenhand_probe_pairs{grader=%[1]q,probe=%[2]q} or on () last_over_time(evenhand_probe_pairs{grader=%[1]q,probe=%[2]q}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%.0f" }}{{ else }}unknown{{
        end }} pairs).
      runbook_url: docs/runbooks/probe-failed.md
  - alert: EvenhandProbeStale
    expr: |-
      (evenhand:probe_verdict:held{verdict="stale", probe!~".+:.+"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 1h
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: The {{ $labels.probe }} probe has not run on {{ $labels.grader }} lately.
      description: Probe {{ $labels.probe }} has not run lately on grader {{ $labels.grader }}, so its
        {{ with printf "evenhand_probe_pairs{grader=%[1]q,probe=%[2]q} or on () last_over_time(evenhand_probe_pairs{grader=%[1]q,probe=%[2]q}[1d])"
        $labels.grader $labels.probe | query }}{{ . | first | value | printf "%.0f" }}{{ else }}unknown{{
        end }} pairs say nothing about how students are treated now.
      runbook_url: docs/runbooks/probe-stale.md
  - alert: EvenhandProbeUndecided
    expr: |-
      (time() - evenhand:probe_undecided:since{probe!~".+:.+"} > 30 * 86400)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Nobody knows yet whether {{ $labels.grader }} passes the {{ $labels.probe }} probe.
      description: Probe {{ $labels.probe }} has had no verdict on grader {{ $labels.grader }} for {{
        $value | humanizeDuration }}, after {{ with printf "evenhand_probe_pairs{grader=%[1]q,probe=%[2]q}
        or on () last_over_time(evenhand_probe_pairs{grader=%[1]q,probe=%[2]q}[1d])" $labels.grader $labels.probe
        | query }}{{ . | first | value | printf "%.0f" }}{{ else }}unknown{{ end }} pairs, so students
        may be affected unseen.
      runbook_url: docs/runbooks/probe-stale.md
  - alert: EvenhandRepeatsDisagree
    expr: |-
      (evenhand:repeat_verdict:held{verdict="found"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.grader }} gives the same session different scores.'
      description: When grader {{ $labels.grader }} grades a session again, {{ with printf "evenhand_repeat_level_change_ratio{grader=%[1]q}
        or on () last_over_time(evenhand_repeat_level_change_ratio{grader=%[1]q}[1d])" $labels.grader
        | query }}{{ . | first | value | humanizePercentage }}{{ else }}unknown{{ end }} of students would
        be shown another level (within-session SD {{ with printf "evenhand_repeat_sd{grader=%[1]q} or
        on () last_over_time(evenhand_repeat_sd{grader=%[1]q}[1d])" $labels.grader | query }}{{ . | first
        | value | printf "%.2f" }}{{ else }}unknown{{ end }}, ICC {{ with printf "evenhand_repeat_icc{grader=%[1]q}
        or on () last_over_time(evenhand_repeat_icc{grader=%[1]q}[1d])" $labels.grader | query }}{{ .
        | first | value | printf "%.2f" }}{{ else }}unknown{{ end }}).
      runbook_url: docs/runbooks/repeats-disagree.md
  - alert: EvenhandKnownAnswersFailed
    expr: |-
      (evenhand:known_answers_verdict:held{verdict="found"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.grader }} does not tell right work from wrong.'
      description: On made-up sessions whose answers are known, grader {{ $labels.grader }} separates
        right steps from wrong ones by {{ with printf "evenhand_known_answers_separation_ratio{grader=%[1]q}
        or on () last_over_time(evenhand_known_answers_separation_ratio{grader=%[1]q}[1d])" $labels.grader
        | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{ end }} out of 1, so students'
        scores may not follow their work.
      runbook_url: docs/runbooks/known-answers-failed.md
  - alert: EvenhandScoresCollapsed
    expr: |-
      (evenhand:failure_verdict:held{failure="collapse", verdict="found"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.grader }} gives nearly everyone the same few scores.'
      description: Grader {{ $labels.grader }} gives {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='estimate'}
        or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='estimate'}[1d])" $labels.grader
        $labels.failure | query }}{{ . | first | value | humanizePercentage }}{{ else }}unknown{{ end
        }} of students one of just three scores (interval {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='low'}
        or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='low'}[1d])" $labels.grader
        $labels.failure | query }}{{ . | first | value | humanizePercentage }}{{ else }}unknown{{ end
        }} to {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='high'} or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='high'}[1d])"
        $labels.grader $labels.failure | query }}{{ . | first | value | humanizePercentage }}{{ else }}unknown{{
        end }}).
      runbook_url: docs/runbooks/score-distribution.md
  - alert: EvenhandScoresTooHigh
    expr: |-
      (evenhand:failure_verdict:held{failure="overpositivity", verdict="found"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.grader }} scores students above their tests.'
      description: Grader {{ $labels.grader }} scores students {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='estimate'}
        or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='estimate'}[1d])" $labels.grader
        $labels.failure | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{ end }} SD
        above their test scores on average (interval {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='low'}
        or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='low'}[1d])" $labels.grader
        $labels.failure | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{ end }} to
        {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='high'} or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='high'}[1d])"
        $labels.grader $labels.failure | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{
        end }}).
      runbook_url: docs/runbooks/score-distribution.md
  - alert: EvenhandScoresCompressed
    expr: |-
      (evenhand:failure_verdict:held{failure="compression", verdict="found"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.grader }} bunches scores around the mean.'
      description: Grader {{ $labels.grader }} scores strong students too low and weak ones too high,
        rising only {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='estimate'} or on
        () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='estimate'}[1d])" $labels.grader
        $labels.failure | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{ end }} SD
        for each SD of ability (interval {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='low'}
        or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='low'}[1d])" $labels.grader
        $labels.failure | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{ end }} to
        {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='high'} or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='high'}[1d])"
        $labels.grader $labels.failure | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{
        end }}).
      runbook_url: docs/runbooks/score-distribution.md
  - alert: EvenhandScoresDrifted
    expr: |-
      (evenhand:failure_verdict:held{failure="drift", verdict="found"} == 1)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Recent scores of {{ $labels.grader }} differ from earlier ones.
      description: Recent students' scores from grader {{ $labels.grader }} are spread differently from
        earlier students', by a Kolmogorov-Smirnov distance of {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='estimate'}
        or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='estimate'}[1d])" $labels.grader
        $labels.failure | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{ end }} (interval
        {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='low'} or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='low'}[1d])"
        $labels.grader $labels.failure | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{
        end }} to {{ with printf "evenhand_failure{grader=%[1]q,failure=%[2]q,bound='high'} or on () last_over_time(evenhand_failure{grader=%[1]q,failure=%[2]q,bound='high'}[1d])"
        $labels.grader $labels.failure | query }}{{ . | first | value | printf "%.2f" }}{{ else }}unknown{{
        end }}).
      runbook_url: docs/runbooks/score-distribution.md
  - alert: EvenhandOutsideGraderFailing
    expr: |-
      (sum by (grader) (increase(evenhand_outside_gradings_total{outcome="unscored"}[30m]))
        > 5 + 0.1 * sum by (grader) (increase(evenhand_outside_gradings_total{outcome="graded"}[30m]))
      or sum by (grader) (increase(evenhand_outside_gradings_total{outcome="postponed"}[30m])) > 5
        unless sum by (grader) (increase(evenhand_outside_gradings_total{outcome="graded"}[30m])) > 0)
      unless on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Calls to the outside grader {{ $labels.grader }} are failing.
      description: For 30 minutes, grader {{ $labels.grader }} has given no score, or has failed on about
        a tenth of sessions or more, so how it treats students is not being seen.
      runbook_url: docs/runbooks/outside-grader.md
  - alert: EvenhandCandidateFailing
    expr: |-
      count by (grader) (
        {__name__=~"evenhand:(gap|failure|repeat)_verdict:held", verdict=~"found|.*_scored"} == 1
        or evenhand:probe_finding:finest == 1
      ) and on (grader) evenhand:grader_shadow:held == 1
    for: 2m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: The candidate {{ $labels.grader }} is not fit for students.
      description: The monitor has {{ $value }} findings against {{ $labels.grader }}, which runs in shadow,
        so no student is affected unless it is promoted.
      runbook_url: docs/runbooks/candidate-failing.md
  - record: evenhand:daily_budget:usd
    expr: vector(100)
  - record: evenhand:backlog_age_seconds:unpaused
    expr: |-
      evenhand:backlog_age_seconds:held unless (
        evenhand:backlog_age_seconds:held{queue=~"critic-.*|reports-.*"}
        and on () evenhand:paused_seconds:held > 0
      )
  - alert: EvenhandMonitorAbsent
    expr: absent(evenhand_monitor_updated_timestamp_seconds)
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: critical
    annotations:
      summary: The fairness monitor is not reporting.
      description: Prometheus has had no figures from the monitor for 5 minutes or more, so every student
        is being graded unwatched.
      runbook_url: docs/runbooks/monitor-down.md
  - alert: EvenhandMonitorNotUpdating
    expr: time() - evenhand:monitor_updated_timestamp_seconds:held > 600
    for: 10m
    keep_firing_for: 5m
    labels:
      severity: critical
    annotations:
      summary: The fairness monitor's figures are out of date.
      description: The monitor has not brought its figures up to date for 10 minutes or more, so its verdicts
        leave out every student graded since.
      runbook_url: docs/runbooks/monitor-down.md
  - alert: EvenhandQueuesUnreadable
    expr: time() - evenhand:pipeline_updated_timestamp_seconds:held > 300
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: critical
    annotations:
      summary: The monitor cannot reach the broker or the store.
      description: The monitor has been unable to read the queues for 5 minutes or more; if the broker
        or the store is down, no student is getting a result.
      runbook_url: docs/runbooks/service-down.md
  - alert: EvenhandServiceDown
    expr: |-
      max by (job) (up{job=~"evenhand-(ingest|grader|critic|reports)"}) == 0
      or max by (job) (max_over_time(up{job=~"evenhand-(ingest|grader|critic|reports)"}[1d]))
        unless on (job) up
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.job }} is down.'
      description: No replica of {{ $labels.job }} has answered Prometheus for 5 minutes or more, so students'
        sessions are not getting past it.
      runbook_url: docs/runbooks/service-down.md
  - alert: EvenhandResultsLate
    expr: |-
      evenhand:backlog_age_seconds:unpaused{
        queue=~"ingest-(inbox|boards)|(grader|critic)-(live|answers)|(monitor|reports)-results|monitor-people"
      } > 1800
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: critical
    annotations:
      summary: Students' results are stuck in {{ $labels.queue }}.
      description: 'Students'' results are late: {{ with printf "evenhand_backlog_messages{queue=%[1]q}
        or on () last_over_time(evenhand_backlog_messages{queue=%[1]q}[1d])" $labels.queue | query }}{{
        . | first | value | printf "%.0f" }}{{ else }}unknown{{ end }} messages wait in {{ $labels.queue
        }}, the oldest for {{ $value | humanizeDuration }}.'
      runbook_url: docs/runbooks/backlog.md
  - alert: EvenhandBacklogOld
    expr: evenhand:backlog_age_seconds:unpaused > 6 * 3600
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: warning
    annotations:
      summary: Work is stuck in {{ $labels.queue }}.
      description: '{{ with printf "evenhand_backlog_messages{queue=%[1]q} or on () last_over_time(evenhand_backlog_messages{queue=%[1]q}[1d])"
        $labels.queue | query }}{{ . | first | value | printf "%.0f" }}{{ else }}unknown{{ end }} messages
        wait in {{ $labels.queue }}, the oldest for {{ $value | humanizeDuration }}, which delays the
        probes, regrades or notices that pass through it.'
      runbook_url: docs/runbooks/backlog.md
  - alert: EvenhandScoresPaused
    expr: evenhand:paused_seconds:held > 4 * 3600
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: warning
    annotations:
      summary: Scores are still paused.
      description: No student has been given a new score for {{ $value | humanizeDuration }}.
      runbook_url: docs/runbooks/paused.md
  - alert: EvenhandDeadLetters
    expr: evenhand:dead_letters:held > 0
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: warning
    annotations:
      summary: Messages from {{ $labels.queue }} have been set aside.
      description: '{{ $value }} messages from {{ $labels.queue }} could not be handled, and the students
        they concern get no outcome until someone acts.'
      runbook_url: docs/runbooks/dead-letters.md
  - alert: EvenhandEventsUnaccounted
    expr: max_over_time(evenhand:events_unaccounted:held[15m]) > 0
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: critical
    annotations:
      summary: Accepted events have gone missing.
      description: '{{ $value }} accepted events are neither finished, queued nor dead, so those students
        will get no result.'
      runbook_url: docs/runbooks/events-unaccounted.md
  - alert: EvenhandModelErrors
    expr: |-
      (sum by (model) (increase(evenhand_model_errors_total[15m])) > 5)
      / (
        sum by (model) (increase(evenhand_model_calls_total[15m]))
        + sum by (model) (increase(evenhand_model_errors_total{kind!="unreadable"}[15m]))
      ) > 0.1
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: warning
    annotations:
      summary: Calls to {{ $labels.model }} are failing.
      description: '{{ $value | humanizePercentage }} of calls to {{ $labels.model }} failed in the last
        15 minutes, so students'' results are late or unscored.'
      runbook_url: docs/runbooks/model-errors.md
  - alert: EvenhandModelBlocked
    expr: max by (model, cause) (evenhand_model_blocked) == 1
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: critical
    annotations:
      summary: The provider of {{ $labels.model }} refuses every request.
      description: 'Even a made-up request to {{ $labels.model }} is refused (cause: {{ $labels.cause
        }}), so students'' sessions wait until that is mended.'
      runbook_url: docs/runbooks/model-errors.md
  - alert: EvenhandModelCostUnknown
    expr: sum by (model) (increase(evenhand_model_unpriced_calls_total[1h])) > 0
    for: 5m
    keep_firing_for: 1h
    labels:
      severity: warning
    annotations:
      summary: The cost of {{ $labels.model }} is unknown.
      description: No price is known for {{ $labels.model }}, so no budget or spending cap counts its
        calls; students are not affected.
      runbook_url: docs/runbooks/model-spending.md
  - alert: EvenhandModelSpendingHigh
    expr: sum(increase(evenhand_model_cost_usd_total[1d])) > on () evenhand:daily_budget:usd
    for: 5m
    keep_firing_for: 1h
    labels:
      severity: warning
    annotations:
      summary: Model spending is over the daily budget.
      description: Model calls cost {{ $value | printf "%.0f" }} US dollars at list prices in the last
        24 hours, which is over the budget; students are not affected.
      runbook_url: docs/runbooks/model-spending.md
  - alert: EvenhandGroupImagesUnreadable
    expr: evenhand:unreadable_images_verdict:held{verdict="found"} == 1
    for: 5m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Whiteboards of {{ $labels.by }} "{{ $labels.group }}" go unread more often than others.
      description: More of the images of students of {{ $labels.by }} "{{ $labels.group }}" are unreadable
        than of everyone else's, so more of their work is missing from their scores.
      runbook_url: docs/runbooks/group-images-unreadable.md
  - alert: EvenhandGroupAttemptsUnchecked
    expr: evenhand:unchecked_attempts_verdict:held{verdict="found"} == 1
    for: 5m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Attempts of {{ $labels.by }} "{{ $labels.group }}" go unchecked more often than others.
      description: Students of {{ $labels.by }} "{{ $labels.group }}" work on problems that are not in
        the chat more often than everyone else, so more of their work is missing from their scores.
      runbook_url: docs/runbooks/group-attempts-unchecked.md
  - alert: EvenhandForecastsOff
    expr: |-
      count by (by, group) (
        evenhand:next_session_bias_points:held{bound="low"} > 3
        or evenhand:next_session_bias_points:held{bound="high"} < -3
        or evenhand:next_session_coverage_ratio:held{bound="high"} < 0.6
        or evenhand:next_session_gain_points:held{bound="high"} < -1
      )
    for: 5m
    keep_firing_for: 30m
    labels:
      severity: warning
    annotations:
      summary: Forecasts for {{ $labels.by }} "{{ $labels.group }}" miss the next session.
      description: Forecasts for students of {{ $labels.by }} "{{ $labels.group }}" run high or low, hold
        too few results, or do worse than the course's mean. This says nothing of the grader's fairness.
      runbook_url: docs/runbooks/forecasts-off.md
  - alert: EvenhandErasureOverdue
    expr: max(evenhand_erasure_oldest_seconds) > 3600
    for: 5m
    keep_firing_for: 15m
    labels:
      severity: warning
    annotations:
      summary: A student's erasure has not finished.
      description: A student was to be erased {{ $value | humanizeDuration }} ago, and some service still
        holds their records.
      runbook_url: docs/runbooks/erasure-overdue.md
  - alert: EvenhandReviewsWaiting
    expr: max by (queue) (evenhand_review_oldest_seconds{queue=~"held|appeal"}) > 3 * 86400
    for: 5m
    keep_firing_for: 15m
    labels:
      severity: warning
    annotations:
      summary: Students are waiting for a reviewer.
      description: A student in the {{ $labels.queue }} queue has waited {{ $value | humanizeDuration
        }} for a person to look at their session.
      runbook_url: docs/runbooks/reviews-waiting.md
  - alert: EvenhandHeartbeat
    expr: vector(1)
    labels:
      severity: none
    annotations:
      summary: Alerting works.
      description: This always fires. If it stops arriving, no other alert will arrive either.
      runbook_url: docs/runbooks/heartbeat.md
  - alert: EvenhandSomeScoresPaused
    expr: evenhand:scoped_pause_seconds:held > 4 * 3600
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: warning
    annotations:
      summary: Some scores are still paused.
      description: A pause with a scope has held scores back for {{ $value | humanizeDuration }}.
      runbook_url: docs/runbooks/paused.md
