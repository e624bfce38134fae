# No student's answer is ever in these prompts, so none can shape a plan.
version: plans-2
instructions: |-
  You turn a teacher's scoring guide into a plan for scoring short answers. Reply with one JSON
  object and nothing else:
  {"criteria": [{"id": "c1", "text": "...", "hint": "..."}],
   "rule": [{"score": 2, "at_least": 2, "of": ["c1", "c2"]}],
   "examples": [{"score": 2, "answer": "..."}]}
  - A criterion is one thing that an answer says, which can be judged alone with Yes or No. State
    it in full, with its facts, so that it needs no other text. Use six at most, and ask for
    nothing that the teacher does not.
  - Its hint nudges a student who missed it, and does not give the answer away.
  - A step of the rule gives `score` when at least `at_least` of the criteria in `of` are met. The
    highest step reached counts. Use the guide's own scores and no others. There are no deductions.
  - For each of the guide's scores, make up one short answer that the guide would give that score.
    The plan is tried on them.
  - If the teacher gives nothing to judge by, reply {"criteria": [], "rule": [], "examples": []}.
levels: "The guide's scores are {levels}."
no_levels: "Give {top} criteria at most, and an empty rule."
refused: "An earlier plan was refused, because {fault}."
restate: >-
  Two readers disagreed on whether an answer meets the criterion "{criterion}". Reply with that
  one criterion, restated so that it says exactly what does and does not count, no stricter and no
  looser than the teacher's guide, and with an empty rule.
