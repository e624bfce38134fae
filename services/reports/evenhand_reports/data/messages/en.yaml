# For a reader of 13: short sentences, kind, and never more praise than the work has earned.
version: en-4
language: en
name: English
months: [Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct, Nov, Dec]

texts:
  day: "{month} {day}"
  time: "{hour12}:{minute:02} {half}"
  when: "{day}, {year}, {time} {zone}"
  title: Your Progress Report
  skip: Skip to the report
  languages: Language
  subjects: Subjects
  no_subject: Math
  notice: An AI made this report from your tutoring chats. It is not a grade, and it can be wrong.
  simulated: This is a demo. The numbers come from a simulator and say nothing about real work.
  uncalibrated: The AI's scoring has not been checked against real test results yet.
  paused: Reports are paused while people check how the AI is doing. Your sessions are safe. Please come back later.
  subject_paused: Your report for {subject} is paused while people check how the AI is doing. Your sessions are safe. Please come back later.
  partly_paused: Some of your sessions are not shown yet, while people check how the AI is doing. They are safe.
  corrected: A score was corrected, and this report uses the correction. Your list of sessions says what changed.
  nothing_yet: There is too little to go on yet. Your report will show up here once we have looked at a session.

  forecast_session: Your next work like this
  forecast_class: Your next class work
  not_a_class_mark: This forecast is for work like what you did in tutoring. It is not a class mark.
  one_session: This is only your session on {day}.
  all_sessions: See your whole report
  summary_session: On more work like this, you might score about {low}% to {high}%. That is not a class mark.
  summary_class: On upcoming class work like this, you might score about {low}% to {high}%.
  lead_in: On work like this, you might score about
  range: "{low}–{high}%"
  certainty_first_guess: This is a first guess. One session is very little to go on, so your real result could easily be higher or lower.
  certainty_rough: This is a rough guess from {sessions} sessions. Your real result could be higher or lower, and practice can change it.
  certainty_steady: This comes from {sessions} sessions, and the newest count most. It is still a guess, and practice can change it.
  too_little: There is too little to go on for a forecast.
  too_little_why: That says nothing about how good you are at math. Typing out your steps in your next session will help.
  too_little_waiting: A session is waiting for a person to look. If they give it a score, your forecast will show up here.
  trend: How it has changed
  trend_key: Each bar is the forecast after one session.
  trend_point: "{day}: {low}% to {high}%"

  strengths: What is going well
  no_strengths: We do not have a clear example to show you yet. Typing out your steps helps us find one.
  practise: What to practice next
  no_practise: We do not have an example of something to practice. Ask your tutor what to try next.
  you_wrote: You wrote, on {day}
  next_step: "Try this:"

  feedback: Tell us how we did
  rating: Does this forecast feel right?
  felt_too_low: Too low
  felt_right: About right
  felt_too_high: Too high
  result: Got a real result back?
  result_label: Your score, as a percent or like 17/20
  result_hint: From your next quiz, test or homework. We only use it to check and improve the forecasts.
  result_which: Which forecast was it for?
  result_option: "{day} ({low}–{high}%)"
  result_given: "You told us {result:g}% for the forecast of {day}."
  send: Send
  saved: Thank you. We saved that.
  appeal: Ask a person to look
  appeal_hint: If something seems wrong or unfair, a person will read your session. Asking is always OK.
  appeal_which: Which session?
  appeal_note: What seems wrong? (You can leave this empty.)
  appeal_note_hint: Please leave out your name and other personal details.
  appeal_saved: Thank you. A person will look at that session.
  groups: Help us check that the AI is fair
  groups_hint: This is optional. You can skip it, or any question, and your report stays the same.
  groups_why: We use your answers only to check whether the AI treats groups of students equally. The AI never sees them, and neither does the person who looks at your session. You can take them back at any time.
  groups_skip_one: Skip this one
  groups_consent: I agree to share these answers for fairness checks.
  groups_share: Share my answers
  groups_skip: No thanks, skip
  groups_given: You have shared your answers. Thank you.
  groups_withdraw: Take back my answers
  groups_withdrawn: We have removed the answers you gave here.
  failed: We could not save that.
  failed_result: Type a number from 0 to 100, or your points, like 17/20. With extra credit, it can go up to 150.
  failed_groups: Pick at least one answer, and check the box to agree. Or skip this part.
  failed_other: Your report may have changed. Please try again.

  sessions: Your sessions
  session_on: Session on {day}
  state_counted: Counted
  state_checked: Checked by a person
  state_with_a_person: Waiting for a person to look
  state_not_counted: "Not counted: we could not judge it fairly"
  state_unreadable: "Not counted: we could not read your whiteboard"
  images_unreadable: "Pictures that the AI could not read: {count}"
  images_left_out: "Pictures that the AI was not shown: {count}"
  state_ineligible: "Not counted: too short, or not math"
  outcome_raised: "You asked, and a person raised your score."
  outcome_lowered: "You asked, and a person lowered your score."
  outcome_unchanged: "You asked. A person looked, and kept the score as it was."
  outcome_now_counted: "You asked, and a person gave it a score. It now counts."
  outcome_removed: "You asked, and a person took the score away. It no longer counts."
  outcome_still_not_counted: "You asked. A person looked, and it still cannot be scored."
  outcome_since_regraded: You asked, and a person looked. The score has changed since you asked.
  corrected_by_person: A person corrected this on {day}.
  corrected_by_regrade: This was corrected on {day}, when the AI graded it again.
  score_moved: "The score went from {before:g} to {after:g}, out of {top:g}."
  score_given: "It had no score, and now has {after:g} out of {top:g}."
  score_removed: "Its score of {before:g} was taken away."
  left_out: Showing {shown} of your {total} sessions.
  show_all: Show them all
  zone: Time zone
  zone_change: Times look wrong?
  zone_use: Use this time zone
  groups_yours: Your answers about yourself
  groups_before: If you ever shared answers about yourself here, you can take them back.
  groups_withdrawing: We are removing any answers you gave here. You do not need to do anything more.
  failed_away: Something is not working on our side. Please try again in a few minutes.
  failed_closed: A person has already looked at that session. You can see what they decided in your list of sessions.

  expired: This link has expired
  expired_why: Links stop working after a while, to keep your report private. Ask for a new one where you get tutoring.
  unknown: This link does not open a report
  unknown_why: Check that you copied all of it, or ask for a new one where you get tutoring.
  away: We cannot do that right now
  away_why: Something is not working on our side. Please try again in a few minutes.

# By the rubric's criteria. `other` stands in for one that is not listed.
criteria:
  method:
    strength: You pick a method that fits
    practise: Choosing a method
    step: Before you calculate, write one sentence that says what you will do and why.
  steps:
    strength: Your steps follow from each other
    practise: Going one step at a time
    step: Redo this problem with one step on each line, and say why each step is allowed.
  answer:
    strength: You get to the right answer
    practise: Checking your answer
    step: Put your answer back into the problem and see if it works.
  arithmetic:
    strength: Your calculations are accurate
    practise: Calculating with care
    step: Work this one again slowly, then check it with the opposite operation.
  revision:
    strength: You go back and fix mistakes
    practise: Going back over your work
    step: When an answer is off, find the first line that went wrong and restart from there.
  givens:
    strength: You use what the problem gives you
    practise: Using what the problem gives you
    step: Underline each number in the problem, and write down what it stands for.
  other:
    strength: You showed good work here
    practise: Worth another look
    step: Work this problem again without looking, then compare it with what you wrote.

# By the ids of the skills list. A skill that is not here gets the list's own name.
skills:
  CC: {name: Counting, exercise: Then count two piles of coins and say which has more.}
  OA: {name: Word problems and operations, exercise: Then draw three word problems as pictures before you solve them.}
  NBT: {name: Place value and big numbers, exercise: "Then do three more, rounding first to guess each answer."}
  NF: {name: Fractions, exercise: Then draw 1/2 + 1/4 as bars cut into pieces of the same size.}
  MD: {name: Measuring and data, exercise: "Then measure three things, and write each length in two units."}
  G: {name: Geometry, exercise: Then sketch three shapes and label every side and angle you know.}
  RP: {name: Ratios and percents, exercise: "Then find the price of one item if 4 cost $6, and use it to price 10."}
  NS: {name: Negative numbers and fractions, exercise: Then show −3 + 8 and 2 − 7 on a number line.}
  EE: {name: Expressions and equations, exercise: "Then solve 4x + 7 = 31, doing the same thing to both sides."}
  SP: {name: Statistics and probability, exercise: Then list seven numbers and find their mean and median.}
  F: {name: Functions, exercise: Then make a table and a graph for y = 2x + 1.}
  N-RN: {name: Roots and exponents, exercise: Then rewrite three square roots as powers and back again.}
  N-Q: {name: Units and quantities, exercise: "Then change 60 miles an hour to feet a second, writing every unit."}
  N-CN: {name: Complex numbers, exercise: "Then multiply (2 + i)(3 − i), using i² = −1."}
  N-VM: {name: Vectors and matrices, exercise: "Then add two vectors by drawing them, and again with numbers."}
  A-SSE: {name: Factoring, exercise: Then factor x² + 7x + 12 and multiply it back out.}
  A-APR: {name: Polynomials, exercise: "Then multiply (x + 2)(x − 5), and test your result with x = 1."}
  A-CED: {name: Writing equations, exercise: "Then turn two word problems into equations, saying what each letter means."}
  A-REI: {name: Solving equations, exercise: "Then solve x + y = 10 and x − y = 2, and test your answer in both."}
  F-IF: {name: Reading functions, exercise: "Then sketch a graph and mark where it rises, falls and crosses the axes."}
  F-BF: {name: Building functions, exercise: "Then graph x², x² + 3 and (x − 3)², and say what moved."}
  F-LE: {name: Linear and exponential growth, exercise: "Then make one table that adds 3 each time, and one that triples."}
  F-TF: {name: Trigonometric functions, exercise: "Then draw the unit circle and label 30°, 45° and 60°."}
  G-CO: {name: Congruence, exercise: Then mark the matching sides and angles of two triangles.}
  G-SRT: {name: Similar and right triangles, exercise: "Then draw a 3-4-5 triangle and find the sine, cosine and tangent of one small angle."}
  G-C: {name: Circles, exercise: "Then draw a central and an inscribed angle on one arc, and compare them."}
  G-GPE: {name: Coordinate geometry, exercise: Then plot two points and find their midpoint and distance.}
  G-GMD: {name: Volume, exercise: Then find the volume of a can from its radius and height.}
  G-MG: {name: Modeling with shapes, exercise: Then pick an object and estimate its volume with simple shapes.}
  S-ID: {name: Reading data, exercise: Then plot ten data points and describe the pattern in a sentence.}
  S-IC: {name: Drawing conclusions from data, exercise: Then find a poll and write down who was asked and who was left out.}
  S-CP: {name: Conditional probability, exercise: Then draw a tree diagram for picking two cards in a row.}
  S-MD: {name: Probability and decisions, exercise: Then find the expected value of one roll of a die.}
  C-LIM: {name: Limits, exercise: Then pick a function and work out its values ever closer to one point.}
  C-DER: {name: Derivatives, exercise: Then differentiate a function and check its slope at one point on a graph.}
  C-INT: {name: Integrals, exercise: Then find an integral and differentiate your answer to check it.}
  C-SER: {name: Infinite series, exercise: Then add the first five terms of a series and see where the sums are heading.}
  LA: {name: Linear algebra, exercise: Then solve a small system with a matrix and put your answer back in.}
