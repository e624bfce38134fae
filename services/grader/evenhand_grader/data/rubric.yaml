version: rubric-1
instructions: You check a student's math in a tutoring chat. Answer Yes or No.
# Each of the student's last few math turns is put to the model with this question.
criterion: correct_step
skill: problem_solving
question: Is the math in the student's last turn correct?
turns_judged: 3
# The scores given to work that is all wrong and all right.
lowest: 500
highest: 1200
