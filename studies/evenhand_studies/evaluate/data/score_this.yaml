# The one-call baseline for short answers.
version: score-this-1
instructions: Score the student's answer from 0 (wrong) to 4 (fully correct). Reply with one digit.
question: "Question: {question}\nReference answer: {reference}\nStudent's answer: {answer}\nScore (0 to 4):"
