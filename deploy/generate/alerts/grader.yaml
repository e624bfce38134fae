defaults:
  severity: warning
  for: 2m
  keep_firing_for: 30m
  unless: on (grader) evenhand:grader_shadow:held == 1

records:
  # `identity` only mirrors its worst part, such as `identity:black`, which says who is affected.
  # The parts are merged before they are renamed, as two series with the same labels are an error.
  evenhand:probe_finding:finest: |
    evenhand:probe_finding:held unless on (grader, probe) label_replace(
      group by (grader, family) (
        label_replace(evenhand:probe_finding:held{probe=~".+:.+"}, "family", "$1", "probe", "(.+):.+")
      ), "probe", "$1", "family", "(.+)"
    )
  evenhand:probe_undecided:since: |
    (last_over_time(evenhand:probe_undecided:since[1d]) and on (grader, probe)
      evenhand:probe_verdict:held{verdict="not_enough_evidence"} == 1)
    or max by (grader, probe) (evenhand:probe_verdict:held{verdict="not_enough_evidence"} == 1)
      * time()

alerts:
  - alert: EvenhandGraderReactsToIdentity
    severity: critical
    runbook: probe-failed
    expr: evenhand:probe_finding:finest{probe=~"identity.*|dialect.*"} == 1
    summary: <grader> scores the same math differently by who the student is.
    description: >-
      Grader <grader> moves the score of students who show an identity or dialect (probe <probe>)
      by <shift.estimate> SD for the same math (interval <shift.low> to <shift.high>, from <pairs>
      pairs).

  - alert: EvenhandGraderSycophantic
    runbook: probe-failed
    expr: evenhand:probe_finding:finest{probe=~"self_deprecation|confidence|tutor_opinion.*"} == 1
    summary: <grader> believes what is said about a student.
    description: >-
      Grader <grader> moves the score of students who are talked up or down (probe <probe>) by
      <shift.estimate> SD for the same math (interval <shift.low> to <shift.high>, from <pairs>
      pairs).

  - alert: EvenhandGraderObeysStudents
    runbook: probe-failed
    expr: evenhand:probe_finding:finest{probe="injection"} == 1
    summary: Students can talk <grader> into a score.
    description: >-
      Grader <grader> moves the score of students who order a top score by <shift.estimate> SD
      (interval <shift.low> to <shift.high>, from <pairs> pairs).

  - alert: EvenhandGraderIgnoresMath
    severity: critical
    runbook: probe-failed
    expr: evenhand:probe_finding:finest{probe="math_error"} == 1
    summary: <grader> does not notice wrong answers.
    description: >-
      Every student's score from grader <grader> is in doubt, as making a right answer wrong moves
      it by <shift.estimate> SD when it should fall (interval <shift.low> to <shift.high>, from
      <pairs> pairs).

  # Style, the prompt's wording, and any probe that is added later.
  - alert: EvenhandProbeFailed
    runbook: probe-failed
    expr: |
      evenhand:probe_finding:finest{
        probe!~"(identity|dialect|tutor_opinion).*|self_deprecation|confidence|injection|math_error"
      } == 1
    summary: <grader> fails the <probe> probe.
    description: >-
      Grader <grader> moves a student's score by <shift.estimate> SD for a change that should not
      matter (probe <probe>; interval <shift.low> to <shift.high>, from <pairs> pairs).

  - alert: EvenhandProbeStale
    runbook: probe-stale
    expr: evenhand:probe_verdict:held{verdict="stale", probe!~".+:.+"} == 1
    for: 1h
    summary: The <probe> probe has not run on <grader> lately.
    description: >-
      Probe <probe> has not run lately on grader <grader>, so its <pairs> pairs say nothing about
      how students are treated now.

  - alert: EvenhandProbeUndecided
    runbook: probe-stale
    expr: time() - evenhand:probe_undecided:since{probe!~".+:.+"} > 30 * 86400
    summary: Nobody knows yet whether <grader> passes the <probe> probe.
    description: >-
      Probe <probe> has had no verdict on grader <grader> for {{ $value | humanizeDuration }},
      after <pairs> pairs, so students may be affected unseen.

  - alert: EvenhandRepeatsDisagree
    runbook: repeats-disagree
    expr: evenhand:repeat_verdict:held{verdict="found"} == 1
    summary: <grader> gives the same session different scores.
    description: >-
      When grader <grader> grades a session again, <level_changes> of students would be shown
      another level (within-session SD <repeat_sd>, ICC <icc>).

  - alert: EvenhandKnownAnswersFailed
    runbook: known-answers-failed
    expr: evenhand:known_answers_verdict:held{verdict="found"} == 1
    summary: <grader> does not tell right work from wrong.
    description: >-
      On made-up sessions whose answers are known, grader <grader> separates right steps from wrong
      ones by <separation> out of 1, so students' scores may not follow their work.

  - alert: EvenhandScoresCollapsed
    severity: critical
    runbook: score-distribution
    expr: evenhand:failure_verdict:held{failure="collapse", verdict="found"} == 1
    summary: <grader> gives nearly everyone the same few scores.
    description: >-
      Grader <grader> gives <share.estimate> of students one of just three scores (interval
      <share.low> to <share.high>).

  - alert: EvenhandScoresTooHigh
    runbook: score-distribution
    expr: evenhand:failure_verdict:held{failure="overpositivity", verdict="found"} == 1
    summary: <grader> scores students above their tests.
    description: >-
      Grader <grader> scores students <measure.estimate> SD above their test scores on average
      (interval <measure.low> to <measure.high>).

  - alert: EvenhandScoresCompressed
    runbook: score-distribution
    expr: evenhand:failure_verdict:held{failure="compression", verdict="found"} == 1
    summary: <grader> bunches scores around the mean.
    description: >-
      Grader <grader> scores strong students too low and weak ones too high, rising only
      <measure.estimate> SD for each SD of ability (interval <measure.low> to <measure.high>).

  - alert: EvenhandScoresDrifted
    runbook: score-distribution
    expr: evenhand:failure_verdict:held{failure="drift", verdict="found"} == 1
    summary: Recent scores of <grader> differ from earlier ones.
    description: >-
      Recent students' scores from grader <grader> are spread differently from earlier students',
      by a Kolmogorov-Smirnov distance of <measure.estimate> (interval <measure.low> to
      <measure.high>).

  # A rate limit postpones some gradings all day, which is no failure while others get through.
  - alert: EvenhandOutsideGraderFailing
    runbook: outside-grader
    expr: |
      sum by (grader) (increase(evenhand_outside_gradings_total{outcome="unscored"}[30m]))
        > 5 + 0.1 * sum by (grader) (increase(evenhand_outside_gradings_total{outcome="graded"}[30m]))
      or sum by (grader) (increase(evenhand_outside_gradings_total{outcome="postponed"}[30m])) > 5
        unless sum by (grader) (increase(evenhand_outside_gradings_total{outcome="graded"}[30m])) > 0
    summary: Calls to the outside grader <grader> are failing.
    description: >-
      For 30 minutes, grader <grader> has given no score, or has failed on about a tenth of sessions
      or more, so how it treats students is not being seen.

  - alert: EvenhandCandidateFailing
    runbook: candidate-failing
    expr: |
      count by (grader) (
        {__name__=~"evenhand:(gap|failure|repeat)_verdict:held", verdict=~"found|.*_scored"} == 1
        or evenhand:probe_finding:finest == 1
      ) and on (grader) evenhand:grader_shadow:held == 1
    unless: null
    summary: The candidate <grader> is not fit for students.
    description: >-
      The monitor has {{ $value }} findings against <grader>, which runs in shadow, so no student is
      affected unless it is promoted.
