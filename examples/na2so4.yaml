# After a Texas STAAR science item. The wording and the example answers are made up.
- question_id: na2so4
  question: >-
    The formula of sodium sulfate is Na2SO4. Which elements are in it, and how many atoms of each
    element does the formula show?
  guide:
    2: >-
      The student names the elements sodium (Na), sulfur (S) and oxygen (O), and gives the number
      of atoms of each: 2 sodium, 1 sulfur and 4 oxygen (7 in all).
    1: The student answers half of the question correctly.
    0: The answer is wrong or irrelevant.
  examples:
    - answer: It has two sodium atoms, one sulfur atom and four oxygen atoms.
      score: 2
    - answer: The elements are oxygen, sodium and sulfur.
      score: 1
    - answer: It is a kind of salt with 6 atoms.
      score: 0
