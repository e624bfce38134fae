# What a marker is shown of the rubric. A test holds it to the grader's own.
criteria:
  method: {meaning: The student chooses a way of working that suits the problem.}
  steps: {meaning: The student carries out a step or explains why it holds.}
  answer: {meaning: The student reaches a result that answers what was asked.}

levels:
  - {credit: 1, meaning: 'Right for what was asked at that point, even if the solution has further to go.'}
  - {credit: 0.75, meaning: 'The idea is right, and the step is unfinished or has a slip of notation.'}
  - {credit: 0.5, meaning: 'Part of what was asked is right, and part is wrong.'}
  - {credit: 0.25, meaning: 'The result is wrong, with one relevant idea.'}
  - {credit: 0, meaning: 'Wrong, or based on a misconception.'}

typical_scores: {0: 620, 1: 700, 3: 900, 5: 1000, 7: 1060, 9: 1100, 12: 1150, 14: 1200}
typical_mastery: 0.7
span: 400
