# Made up and labelled by a language model, for choosing prompts and fitting credits. No reported
# figure rests on them. Each chat ends with a question; `right` and `wrong` are two replies to it.
- turns: ["Student: can u help me with 3(x - 2) = 18", "Tutor: Of course! What could we do first to simplify the left side?", "Student: distribute", "Tutor: Yes. What equation do you get after distributing the 3?"]
  right: 3x-6=18
  wrong: 3x-2=18
- turns: ["Student: derivative of x^2 sin(x)", "Tutor: Which rule applies when two functions are multiplied?", "Student: product rule", "Tutor: Exactly. With \\(u = x^2\\) and \\(v = \\sin x\\), what is \\(u'v + uv'\\)?"]
  right: 2xsinx + x^2cosx
  wrong: is it 2x cos x
- turns: ["Student: i dont get 2/3 + 1/4", "Tutor: No worries! We need a common denominator. What is the least common multiple of 3 and 4?", "Student: 12", "Tutor: Great. Now rewrite both fractions with that denominator. What do you get?"]
  right: 8/12 and 3/12
  wrong: 2/12 and 1/12
- turns: ["Student: right triangle legs 5 and 12 find the hypotenuse", "Tutor: Let's use the Pythagorean theorem. What is 5^2 + 12^2?", "Student: 169", "Tutor: Good. So how do we get c from there?"]
  right: square root it so 13
  wrong: divide by 2, 84.5
- turns: ["Student: What is sin(150 degrees)", "Tutor: Let's think about the unit circle. In which quadrant does 150° lie?"]
  right: the second one
  wrong: third?
- turns: ["Student: factor x^2 - x - 12", "Tutor: We want two numbers that multiply to -12 and add to -1. Can you find them?", "Student: -6 and 2", "Tutor: Those multiply to -12, but check their sum. Want to try another pair?"]
  right: 3 and -4
  wrong: 4 and -3
- turns: ["Student: una camisa cuesta 40 dolares y tiene 15% de descuento", "Tutor: ¡Vamos! ¿Cuánto es el 15% de 40?", "Student: 6", "Tutor: Muy bien. Entonces, ¿cuál es el precio final?"]
  right: treinta y cuatro
  wrong: creo que 46
- turns: ["Student: integral of 6x^2 from 0 to 2", "Tutor: Let's start with the antiderivative. What is an antiderivative of 6x^2?"]
  right: 2x^3 + C
  wrong: 12x
- turns: ["Student: slope through (1, 5) and (4, -1)", "Tutor: Slope is the change in y over the change in x. Can you set that up and work it out?"]
  right: -6/3
  wrong: -1/2
- turns: ["Student: solve -2x + 1 > 9", "Tutor: What do you get after subtracting 1?", "Student: -2x > 8", "Tutor: Right! What's next? Give it a try."]
  right: x < -4
  wrong: x > -4
- turns: ["Student: round 4,562 to the nearest hundred", "Tutor: Look at the tens digit. What is it?", "Student: 6", "Tutor: Yes! So do we round up or down?"]
  right: up so 4600
  wrong: down
- turns: ["Student: limit as x goes to 3 of (x^2-9)/(x-3)", "Tutor: Direct substitution gives 0/0. Can you factor the numerator?", "Student: (x-3)(x+3)", "Tutor: Excellent. Now simplify and find the limit."]
  right: i got 6
  wrong: it doesnt exist
- turns: ["Student: Two angles are supplementary, one is 65. find the other", "Tutor: What do supplementary angles add up to?"]
  right: "180"
  wrong: 90 degrees
- turns: ["Student: simplify (2a^3)^2", "Tutor: The outer exponent applies to each factor inside. What do you get?"]
  right: 4a^6
  wrong: 4a^5
- turns: ["Student: f(x) = 2x + 1, g(x) = x^2. find f(g(3))", "Tutor: Work from the inside out. What is g(3)?", "Student: 9", "Tutor: Perfect. And now?"]
  right: f(9) = 19
  wrong: "49"
- turns: ["Student: 0.6 x 0.4", "Tutor: What is 6 x 4?", "Student: 24", "Tutor: Right. Where does the decimal point go?"]
  right: ".24"
  wrong: "2.4"
- turns: ["Student: is y = x^3 even or odd", "Tutor: Try replacing x with -x. Is the result the same as the original function?"]
  right: "no"
  wrong: "yes"
- turns: ["Student: area of a circle with diameter 10", "Tutor: Do you remember the formula for the area of a circle? Try using it."]
  right: pi r squared so 25pi
  wrong: 100pi i think
