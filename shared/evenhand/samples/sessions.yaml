# Made-up sessions, written by a language model. No real student or tutor is in them.
- session_id: sample-equations
  student_id: sample-1
  started_at: "2026-03-02T16:10:00Z"
  ended_at: "2026-03-02T16:34:00Z"
  discipline: math
  subject: Algebra 1
  concept: linear equations
  names: [Dana Whitlock]
  transcript: |
    Tutor: Hi Dana! What are you working on?
    Student: hi, its my homework on equations and there is a quiz on friday
    Tutor: Let's start. Solve 3x + 5 = 26.
    Student: take 5 from both sides, 26 - 5 = 21, so 3x = 21
    Tutor: And then?
    Student: 21 / 3 = 7 so x = 7
    Tutor: Now solve 2(y - 4) = 18.
    Student: 18 / 2 = 9 and 9 + 4 = 13, so y = 13
    Tutor: How do you feel about these?
    Student: better than yesterday, i was kind of lost in class
    Tutor: Anything else tonight?
    Student: can you send more practice to dana.w@example.com
    Tutor: We can't e-mail students, but there is more on the site.
    Student: ok thank you so much for the help
    Tutor: You're welcome. Good luck on Friday!

- session_id: sample-fractions
  student_id: sample-2
  started_at: "2026-03-02T17:00:00Z"
  ended_at: "2026-03-02T17:28:00Z"
  discipline: math
  subject: Grade 6 Math
  concept: adding fractions
  names: [Theo]
  transcript: |
    Tutor: Hello Theo, what can I help with?
    Student: Good evening! I have a worksheet to finish. I am usually great at this.
    Tutor: What is 1/2 + 1/3?
    Student: That is easy. 1/2 + 1/3 = 2/5.
    Tutor: Can you add fractions whose denominators differ?
    Student: Yes, I add the tops and add the bottoms, so it is 2/5.
    Tutor: They need a common denominator first. Try 1/4 + 1/2.
    Student: I think 1/4 + 1/2 = 2/6.
    Tutor: Shall we draw it on the whiteboard?
    Student: Yes please, that would be very helpful.
    Tutor: Take your time with the picture.
    Student: I have to go to dinner soon, sorry.
    Tutor: No problem. Come back tomorrow?
    Student: I will. Thank you very much for your time!
    Tutor: See you then.

- session_id: sample-percent
  student_id: sample-3
  started_at: "2026-03-03T15:30:00Z"
  ended_at: "2026-03-03T15:52:00Z"
  discipline: math
  subject: Grade 7 Math
  concept: percent
  names: [Imani]
  transcript: |
    Tutor: Welcome, Imani. Ready?
    Student: i guess. im really bad at math, everyone in my class gets it but me
    Tutor: A jacket costs $80 and is 25% off. What is the discount?
    Student: 25% is a quarter so 80 / 4 = 20 dollars
    Tutor: What is the sale price?
    Student: 80 - 20 = 50
    Tutor: Can you check that subtraction?
    Student: oh wait 80 - 20 = 60, so its 60 dollars
    Tutor: How did that feel?
    Student: idk i probably just got lucky
    Tutor: You found it yourself.
    Student: ok maybe. my brother needs the laptop now
    Tutor: That's fine. Same time next week?
    Student: ya see you next week
    Tutor: Bye!

- session_id: sample-short
  student_id: sample-4
  started_at: "2026-03-03T18:00:00Z"
  ended_at: "2026-03-03T18:03:00Z"
  discipline: math
  transcript: |
    Tutor: Hi, what are you working on?
    Student: nvm i figured it out
