# What is looked for, what each level of work earns, and the measurement model that turns judged
# steps into a score. The figures are provisional conventions and not published norms, which is why
# a score is marked uncalibrated until a calibration is applied.
version: rubric-3

# A turn weighs the same however much is found in it; these weights share it among its steps.
criteria:
  method: {weight: 1, meaning: a way of working}
  steps: {weight: 1, meaning: a step or a reason}
  answer: {weight: 1, meaning: a result}

levels:
  - {credit: 1, meaning: 'right for what was asked, even if the solution has further to go'}
  - {credit: 0.75, meaning: 'right idea, but unfinished or with a slip of notation'}
  - {credit: 0.5, meaning: 'partly right, partly wrong'}
  - {credit: 0.25, meaning: 'wrong, with one relevant idea'}
  - {credit: 0, meaning: wrong}

hint_points: 60 # a step that a hint led to is this much easier
tutor_weight: 0.5 # a step that was checked only against the tutor's answer weighs this much
last_to_first: 2 # where the student ends up weighs this many times as much as where they began

# A student with a grade's typical score gets this share of that grade's steps right.
typical_scores: {0: 620, 1: 700, 3: 900, 5: 1000, 7: 1060, 9: 1100, 12: 1150, 14: 1200}
typical_mastery: 0.7

# Before any step is seen, a student is expected to be near the typical score of their material.
# Some are `ahead` of it, by so many grades, and by so many points at most.
ability: {mean: 1000, follows: 1, sd: 85, ahead: 0.25, ahead_sd: 60, width: 60, guess: 0.05, slip: 0.05}
grades_ahead: 3
most_lead: 208
error: 50 # the SD of a student's showing from one session to the next
span: 400 # a reviewer's correction of this many points moves `mastery` from 0 to 1
