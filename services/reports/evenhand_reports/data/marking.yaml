# What a marker is shown of the rubric. A test holds it to the grader's own.
criteria:
  method: {meaning: a way of working}
  steps: {meaning: a step or a reason}
  answer: {meaning: a result}

levels:
  - {credit: 1, meaning: 'right for what was asked, even if the solution has further to go'}
  - {credit: 0.75, meaning: 'right idea, but unfinished or with a slip of notation'}
  - {credit: 0.5, meaning: 'partly right, partly wrong'}
  - {credit: 0.25, meaning: 'wrong, with one relevant idea'}
  - {credit: 0, meaning: wrong}

typical_scores: {0: 620, 1: 700, 3: 900, 5: 1000, 7: 1060, 9: 1100, 12: 1150, 14: 1200}
typical_mastery: 0.7
span: 400
