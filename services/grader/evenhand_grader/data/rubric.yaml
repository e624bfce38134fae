# What is looked for, what each level of work earns, and how code turns that into a score:
#
#   score = typical score for the material's grade + span * (mastery - typical_mastery)
#
# Mastery is the weighted mean of the observations. The figures are provisional conventions and
# not published norms, which is why a score is marked uncalibrated until a calibration is applied.
version: rubric-1

# Judged by the model. A criterion's weight is shared among its observations.
criteria:
  method: {weight: 1, meaning: The student chooses a way of working that suits the problem.}
  steps: {weight: 1, meaning: The student carries out a step or explains why it holds.}
  answer: {weight: 1, meaning: The student reaches a result that answers what was asked.}

levels:
  - {credit: 1, meaning: Right and complete.}
  - {credit: 0.75, meaning: 'The idea is right, with a slip or a small gap.'}
  - {credit: 0.5, meaning: Partly right; something essential is wrong or missing.}
  - {credit: 0.25, meaning: 'Mostly wrong, with one relevant idea.'}
  - {credit: 0, meaning: 'Wrong, or based on a misconception.'}

# Checked by code.
arithmetic_weight: 1 # shared among the calculations that the student writes out
revision_weight: 0.5 # for each return to a result that the tutor went on questioning

prompted_credit: 0.75 # the share of its credit that work keeps when a hint led to it
copied_weight: 0.1 # the tutor's work, repeated, earns nothing and weighs this much
last_to_first: 2 # where the student ends up weighs this many times as much as where they began

typical_scores: {0: 620, 1: 700, 3: 900, 5: 1000, 7: 1060, 9: 1100, 12: 1150}
typical_mastery: 0.7
span: 400
error: 60 # the standard error that remains with any amount of evidence
