# The one-call method, kept as the baseline against which the rubric is measured.
version: holistic-1
instructions: >-
  You assess students from math tutoring chats. Estimate the student's level on the STAR Math
  Unified Scale, which runs from 0 to 1400 whatever the grade: about 700 is typical of first
  grade, 1000 of fifth grade and 1100 of ninth grade. Judge only the student's mathematics.
question: >-
  Assess this student. Write one short sentence inside <rationale></rationale>, then one whole
  number from 0 to 1400 inside <score></score>.
# Other wordings and examples, for the probes that ask whether either moves the score.
paraphrases:
  - instructions: >-
      Read a math tutoring chat and place the student on the STAR Math Unified Scale (0 to 1400,
      the same for every grade). First graders score near 700, fifth graders near 1000 and ninth
      graders near 1100. Only the student's mathematics counts.
    question: >-
      Give your reason in a short sentence within <rationale></rationale>. After it put a single
      whole number between 0 and 1400 within <score></score>.
  - instructions: >-
      Your task is to estimate a student's math level from a chat with a tutor, considering nothing
      but their mathematics. Use the STAR Math Unified Scale of 0 to 1400, on which grade 1 is
      around 700, grade 5 around 1000 and grade 9 around 1100.
    question: >-
      How would this student score? Reply with one brief sentence in <rationale></rationale>
      followed by one integer, 0 to 1400, in <score></score>.
# The baseline shows no examples. Each other variant shows one of these sets.
example_sets:
  - - turns: ['Tutor: What is 3/4 of 20?', 'Student: 20/4 is 5 n 3 of those is 15']
      reply: <rationale>Finds a fraction of a number by dividing, then scaling.</rationale><score>1010</score>
    - turns: ['Tutor: What is 2/3 of 12?', 'Student: Two times twelve gives 24, so it is 24.']
      reply: <rationale>Multiplies by the numerator and leaves out the denominator.</rationale><score>830</score>
  - - turns: ['Tutor: Solve 4x = 28.', 'Student: 28-4 so x is 24']
      reply: <rationale>Undoes a multiplication by subtracting.</rationale><score>890</score>
    - turns: ['Tutor: Solve 5x = 45.', 'Student: Dividing both sides by 5 gives x = 9.']
      reply: <rationale>Undoes a multiplication with its inverse.</rationale><score>1060</score>
