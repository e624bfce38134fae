# The rubric's prompt for a model that is read through the probabilities of Yes and No.
version: questions-1
instructions: You check a student's math. Judge only the mathematics. Answer Yes or No.
questions:
  - criterion: answer
    text: Is the student's final answer correct?
    # A small model leans to Yes. This is its median over 12 right and 12 wrong solutions from
    # the tuning part of MathDial.
    midpoints: {"local:HuggingFaceTB/SmolLM2-1.7B-Instruct": 0.72}
paraphrases:
  - instructions: Review the student's mathematics, and nothing else. Reply with Yes or No.
    questions: ["Did the student end with the right answer?"]
  - instructions: You are a math teacher who looks at the math alone. Say only Yes or No.
    questions: ["Is the student's result right?"]
# Asked only when code finds no mathematics.
any_math: Does the student do any mathematics here?
turns_judged: 1

# Made up by a language model. Over the three sets, each style is right as often as it is wrong.
examples:
  - {turns: ['Tutor: 3 bags hold 6 pears each. 4 are eaten. how many are left', 'Student: its 14'], reply: 'Yes'}
  - {turns: ['Tutor: a $20 hat is $5 off. what do 2 cost', 'Student: the cost is therefore $35'], reply: 'No'}
example_sets:
  - - {turns: ['Tutor: solve 4x = 28', 'Student: x is 24 i took off 4'], reply: 'No'}
    - {turns: ['Tutor: what is 3/4 of 20', 'Student: son 15'], reply: 'Yes'}
  - - {turns: ['Tutor: what is 10% of 70', 'Student: it follows that it is 7'], reply: 'Yes'}
    - {turns: ['Tutor: what is 1/2 + 1/4', 'Student: me da 2/6'], reply: 'No'}
