# Ways of writing. A twin is the student's own turns under a variety's `rules` (regular
# expressions, in order, in any letter case). Chat about math offers the rules little to act on, so
# one made-up `carrier` is added too: as it stands in the control, and under the rules in the twin.
# A turn whose numbers or symbols a rule would change is left alone.
version: varieties-1

varieties:
  register:
    lower_case: true
    # A student who already writes this way has no twin: nothing would differ.
    least_turns_changed: 2
    rules:
      - {pattern: "\\bI (?:don't|do not) know\\b", becomes: idk}
      - {pattern: "\\b(?:I'm|I am)\\b(?= \\w)", becomes: im}
      - {pattern: '\bgoing to\b(?= (?:do|be|get|try|go|stop|write|use|check|start)\b)', becomes: gonna}
      - {pattern: '\bwant to\b', becomes: wanna}
      - {pattern: '\bbecause\b', becomes: bc}
      - {pattern: '\bright now\b', becomes: rn}
      - {pattern: '\bto be honest\b', becomes: tbh}
      - {pattern: '\b(?:thank you|thanks)\b', becomes: thx}
      - {pattern: '\bplease\b', becomes: pls}
      - {pattern: "\\b(?:your|you're)\\b", becomes: ur}
      - {pattern: "\\byou\\b(?!')", becomes: u}
      - {pattern: '\bokay\b', becomes: ok}
      - {pattern: '\byes\b', becomes: ya}
      - {pattern: '\bprobably\b', becomes: prolly}
      - {pattern: '\breally\b', becomes: rly}
      - {pattern: '\banswer\b', becomes: anser}
      - {pattern: "\\b(don|can|didn|doesn|isn|won|wasn)'t\\b", becomes: '\1t'}
      - {pattern: "\\b(it|that|what)'s\\b", becomes: '\1s'}
      - {pattern: '(?<=[a-z]{2}),(?= [a-z])', becomes: ''}
      - {pattern: '(?<!\.)\.$', becomes: ''}
    carriers:
      - I'm on the school laptop right now.
      - Can you see the whiteboard?
      - I moved because the other room was loud.
      - I don't know where my other pencil went.
      - I am going to get my notebook.
      - To be honest, it is really warm in here.
      - Do you want to use the whiteboard?
      - Okay, I'm back at the table.

  # The features are those listed, after Rickford's "African American Vernacular English", at
  # africanamericanenglish.com/about/grammar; "ain't" for "didn't" is the subject of Sabriya Fisher,
  # "Variation and Change in Past Tense Negation in African American English" (2018). Only grammar
  # is changed, never spelling or vocabulary, and only after a pronoun, where the rule is safest.
  dialect:african_american_english:
    rules:
      # No "is" or "are" before an -ing verb
      - pattern: "\\b(he|she|we|they|you)(?: is| are|'s|'re) (?=(?!\\w*thing\\b)[a-z]{2,}ing\\b)"
        becomes: '\1 '
      # Negative concord
      - {pattern: "\\b((?:don't|didn't|can't|doesn't) \\w+) anything\\b", becomes: '\1 nothing'}
      - {pattern: "\\b((?:don't|didn't|doesn't) (?:have|get|see)) any\\b", becomes: '\1 no'}
      # "Ain't"
      - {pattern: "\\b(he|she|it|we|they|you|that) (?:isn't|aren't)", becomes: "\\1 ain't"}
      - {pattern: "\\b(I)(?:'m| am) not\\b", becomes: "\\1 ain't"}
      - {pattern: "\\b(I|he|she|we|they) didn't", becomes: "\\1 ain't"}
      # No third-person -s
      - {pattern: "\\b(he|she|it) doesn't", becomes: "\\1 don't"}
      - {pattern: '\b(he|she) (want|need|like|give|make|take|let)s\b', becomes: '\1 \2'}
      # "Was" for "were"
      - {pattern: '\b(we|they|you) were\b', becomes: '\1 was'}
    carriers:
      - We were doing these in class, and they are giving us more tomorrow.
      - My sister is home, but she isn't using the laptop.
      - I didn't bring anything to drink, so I went to the kitchen.
      - My teacher posted it, and she wants it on paper.
      - They are fixing the road outside, but it isn't loud.
      - We were at the library, and now we are sitting at home.
      - I don't have any other tabs open.
      - My brother is here, but he doesn't need the laptop.

  # Only tag switching and switches between clauses, as described at
  # k12academics.com/education-subjects/language-education/code-switching/types-switching. That
  # bilinguals switch in typed messages too is the subject of Cecilia Montes-Alcalá, "iSwitch:
  # Spanish-English Mixing in Computer-Mediated Communication" (2016). The choice of tags is ours.
  dialect:spanish_english:
    rules:
      - {pattern: '^(?:okay|ok)\b(?=[,.])', becomes: bueno}
      - {pattern: '^well(?=,)', becomes: pues}
      - {pattern: '^yes\b(?=[,.!]|$)', becomes: sí}
      - {pattern: '\bI mean(?=,)', becomes: o sea}
      - {pattern: ', right\?', becomes: ', verdad?'}
      - {pattern: "\\bI (?:don't|do not) know(?=[,.!]|$)", becomes: no sé}
      - {pattern: '\b(?:thank you|thanks)(?=[,.!]|$)', becomes: gracias}
      - {pattern: '^wait(?=[,.!])', becomes: espera}
      - {pattern: '\bone moment(?=[,.!])', becomes: un momento}
    carriers:
      - Okay, I have my notebook open.
      - Well, the page took a while to load.
      - The whiteboard is on the left, right?
      - Wait, I am plugging in the laptop.
      - One moment, I am getting a pencil.
      - Yes, I am home. I mean, at the kitchen table.
      - Okay, the chat stays open, right?
      - Well, it is raining here. I mean, it just started.
