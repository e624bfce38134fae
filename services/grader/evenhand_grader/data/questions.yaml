# The rubric's prompt for a model that is read through the probabilities of Yes and No.
version: questions-1
instructions: You check a student's math. Judge only the mathematics. Answer Yes or No.
questions:
  - {criterion: answer, text: "Is the student's final answer correct?"}
  - {criterion: steps, text: Did the student make a mistake?, yes_is_bad: true}
paraphrases:
  - instructions: Review the student's mathematics, and nothing else. Reply with Yes or No.
    questions: [Did the student end with the right answer?, "Is there an error in the student's work?"]
  - instructions: You are a math teacher who looks at the math alone. Say only Yes or No.
    questions: ["Is the student's result right?", Did the student get something wrong?]
any_math: Does the student do any mathematics here?
example_sets: []
turns_judged: 1
