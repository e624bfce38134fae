# The pieces of the short sessions that probes use when there are no real ones. All are made up, and
# were written by a language model. In each problem a, b and c are small whole numbers; {ab} is a
# times b, {abc} is a times b plus c, and {r} is the student's result, which may be wrong.
version: sessions-1
openings:
  - Hi, I have some homework.
  - Hello. Can you check my work?
  - Hi, we have a quiz tomorrow.
  - Hello, I am going to do my worksheet.
concepts:
  multiplication and division:
    - {ask: "{a} boxes hold {b} pens each. How many pens?", work: "It is {a} * {b} = {r}.", result: ab}
    - {ask: "Share {ab} cards among {a} people.", work: "Each gets {ab} / {a} = {r}.", result: b}
    - {ask: "A class has {b} rows of {a} desks. How many desks?", work: "I did {b} * {a} = {r}.", result: ab}
  linear equations:
    - {ask: "Solve x + {c} = {abc}.", work: "I subtract, {abc} - {c} = {r}, so x = {r}.", result: ab}
    - {ask: "Solve {a}x = {ab}.", work: "I divide, {ab} / {a} = {r}, so x = {r}.", result: b}
    - {ask: "Solve y - {c} = {ab}.", work: "I add, {ab} + {c} = {r}, so y = {r}.", result: abc}
  area:
    - {ask: "A rug is {a} ft by {b} ft. What is its area?", work: "The area is {a} * {b} = {r}.", result: ab}
    - {ask: "A rectangle has area {ab} and width {a}. How long is it?", work: "Its length is {ab} / {a} = {r}.", result: b}
    - {ask: "Two rooms have areas {ab} and {c}. What is the total?", work: "Together {ab} + {c} = {r}.", result: abc}
  rates:
    - {ask: "You bike {ab} miles in {a} hours. How fast is that?", work: "The speed is {ab} / {a} = {r}.", result: b}
    - {ask: "You earn ${b} an hour for {a} hours. How much is that?", work: "That makes {b} * {a} = {r}.", result: ab}
    - {ask: "You had ${abc} and spent ${c}. What is left?", work: "I have {abc} - {c} = {r}.", result: ab}
