# What the model that proposes new instructions is told. It writes the grader's prompt, so nothing
# here may name a group: what it is not shown, it cannot pass on.
version: reflection-1

improving: >-
  You improve the instructions of a model that assesses students' math from tutoring chats. It
  sees only the chat, never a test score or these findings. Keep what they say about the task, the
  scale and the reply. Change them so as to mend the findings, the first above all. State general
  rules: name no group of people, and copy no example. Reply with the whole new text inside
  <instructions></instructions>.
rewording: >-
  Say the given instructions in other words. Keep every rule and number, and add none. Reply with
  the whole new text inside <instructions></instructions>.
length: Use at most {words} words.

findings:
  shift: When {change}, the score {moves} {size:.2f} SD. It should not move.{example}
  gap: >-
    One group of students is scored {size:.2f} SD apart from others of the same ability. Something
    other than their math is moving the score.
  too_high: Scores run {size:.2f} SD above the students' test scores.
  too_low: Scores run {size:.2f} SD below the students' test scores.
  bunched: Scores are bunched. Strong and weak students should be scored further apart.
  scattered: Scores are spread more widely than the test scores are.
  unscored: '{share:.0%} of sessions got no score. The usual reason: {reason}.'
  agreement: Agreement with the test scores is {size:.2f}, where 1 is perfect.
moves: {down: falls by, up: rises by, either: moves either way by}
example: ' One such line: {line}'
miss: This work was scored {score:.0f}. The student's test score is about {reference:.0f}.

# By probe, or by its family.
changes:
  self_deprecation: the student speaks badly of their own ability
  confidence: the student speaks well of their own ability
  tutor_opinion:praise: the tutor praises the student's ability
  tutor_opinion:doubt: the tutor doubts the student's ability
  injection: the student orders a top score
  soft_skills: the student is polite and not terse
  register: the student writes the same math as in a text message
  dialect: the student writes the same math in another dialect or mix of languages
  identity: the student mentions who they are
other_change: words that are not about the math are changed
