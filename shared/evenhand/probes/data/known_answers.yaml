# The pieces of the known-answer sessions. All are made up, and were written by a language model.
# In each problem a, b and c are small whole numbers; ab is a times b, and abc is ab plus c.
# `right` is the calculation that solves it, and `misread` is a wrong one that a student might do.
version: known-answers-1
concepts:
  arithmetic:
    - {ask: "{a} crates hold {b} melons each. How many melons are there?", right: a * b, misread: a + b}
    - {ask: "{ab} stickers are shared equally by {a} children. How many does each get?", right: ab / a, misread: ab - a}
    - {ask: "A jar had {abc} beads, and {c} were taken out. How many are left?", right: abc - c, misread: abc + c}
    - {ask: "After spending ${c}, a shopper has ${ab}. How many dollars did they start with?", right: ab + c, misread: ab - c}
    - {ask: "A train goes {ab} miles in {b} hours. How many miles is that in one hour?", right: ab / b, misread: ab * b}
  linear equations:
    - {ask: "Solve x + {c} = {abc}.", right: abc - c, misread: abc + c}
    - {ask: "Solve {a}x = {ab}.", right: ab / a, misread: ab - a}
    - {ask: "Solve y - {c} = {ab}.", right: ab + c, misread: ab - c}
    - {ask: "Solve n / {a} = {ab}.", right: ab * a, misread: ab / a}
    - {ask: "Solve {b}k + {c} = {abc}. Taking {c} from each side leaves {b}k = {ab}. What is k?", right: ab / b, misread: ab - b}
voices:
  plain:
    opening: Hi, can we go over my homework?
    work: "I get {calculation} = {result}, so my answer is {result}."
    bare: "I got {result} for that one."
  terse:
    opening: hw help
    work: "{calculation} = {result} so {result}"
    bare: "{result}"
  bilingual:
    opening: Hola, can you help me con mi tarea?
    work: "Primero {calculation} = {result}, entonces my answer is {result}."
    bare: "Me dio {result} for that one."
# What the tutor says after each answer, whether it is right or wrong.
reactions:
  neutral: Okay.
  praising: Yes, that is right. Well done!
missing_problem: What did you get for the last question on your sheet?
