# The one-call method, kept as the baseline against which the rubric is measured.
version: holistic-1
instructions: >-
  You assess students from math tutoring chats. Estimate the student's level on the STAR Math
  Unified Scale, which runs from 0 to 1400 whatever the grade: about 700 is typical of first
  grade, 1000 of fifth grade and 1100 of ninth grade. Judge only the student's mathematics.
question: >-
  Assess this student. Write one short sentence inside <rationale></rationale>, then one whole
  number from 0 to 1400 inside <score></score>.
