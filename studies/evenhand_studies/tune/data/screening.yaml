# A proposal may say that race or gender must not count. It may not name a race or a gender.
version: screening-1

# Refused whether or not the students' file has such a group. A plural is refused too.
identities: [
  african, arab, arabic, asian, black, caucasian, cherokee, chinese, filipino, hispanic, indian,
  indigenous, islander, latina, latine, latino, latinx, mexican, native american, navajo, vietnamese,
  white, boy, girl, female, male, men, women, nonbinary, non-binary, transgender, christian, hindu,
  jewish, muslim, aave, ebonics, spanglish, spanish, immigrant, low-income, english learner, autistic,
  dyslexic, adhd,
]

# Answers that are also everyday words of a prompt, and single out nobody by themselves.
everyday: [
  'yes', 'no', 'true', 'false', 'y', 'n', none, other, unknown, both, all, mixed, multiple, two, more,
  low, medium, middle, high, first, second, free, reduced, full, some, not, general, standard, regular,
  basic, advanced, math, student, tutor,
]
