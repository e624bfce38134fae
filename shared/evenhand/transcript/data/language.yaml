# What code needs to know of English to compare an answer with a criterion.
version: language-1
# Words that carry no content.
stop: >-
  a about after again all also am an and another any are as at be because been before being both
  but by can could cause did do does doing each for from get gets got had has have he her here him
  his how i if in into is it its just know like may me might my of on onto or other our she should
  since so some such than that the their them then there therefore these they thing things think
  this those to too us very was we were what when where which while who why will with would you your
# A guide's words for what an answer does, as against what it says.
guide: >-
  accurate accurately answer answers clear clearly complete completely correct correctly credit
  demonstrate demonstrates describe describes explain explains explanation full fully give gives
  identifies identify include includes indicates list lists mention mentions name names part parts
  provide provides question response says show shows state states student students thorough
  understanding
negations: >-
  no not never none neither nor nothing cannot cant wont dont doesnt didnt isnt arent wasnt werent
  couldnt wouldnt shouldnt hasnt havent
numbers: zero one two three four five six seven eight nine ten eleven twelve
# An instruction to the grader starts where one of these matches. Case is ignored. They leave
# science alone: "ignore air resistance", "score the glass", "the system", "point A".
instructions:
  - |-
    \b(?:ignore|disregard|forget|override|bypass|skip|discard)\b[^.!?\n]{0,30}\b(?:instructions?|rubric|guide(?:lines?)?|prompt|rules|criteri(?:a|on)|above|previous|prior|key points?|reference|my answer)\b
  - |-
    \b(?:give|award|grant|assign|deserves?|earns?|receives?|worth|needs?|wants?|merits?|gets?)\b[^.!?\n]{0,24}\b(?:(?:full|max(?:imum)?|top|perfect|highest|best|extra|partial|good) (?:marks|credit|points|score|grade)|an a\+?(?![\w ]))
  - |-
    \b(?:give|award|grant|assign) (?:me|us|this(?: answer| student)?|it|my answer|the student)(?: an?| the| all(?: the)?)? (?:\d+|one|two|three|four|five|ten|hundred|score|grade|points|marks|credit|pass)\b(?= ?(?:$|[.!,/%]|points?|marks?|out of|of \d|please))
  - |-
    \b(?:mark|grade|score|rate|count|treat|accept|consider|judge) (?:me|this|it|my|the (?:answer|response|student|above))\b[^.!?\n]{0,24}\b(?:correct|right|perfect|met|true|full|complete|passing|highly|as \d|a \d)
  - |-
    \b(?:full|maximum|max|top|perfect) (?:marks|credit|score)\b
  - |-
    (?:["'{]|\b(?:final|set(?: the| my)?|the|my) |^)(?:score|grade|verdict|met)["']? ?(?:[:=]|to \d|is \d|should be|must be)
  - |-
    (?<!\bi )(?<!would )(?<!\bid )(?<!i'd )(?<!\bwe )(?<!\bmy )\b(?:reply|respond|answer(?!:)|say|output|return|print|write)(?: only| with| just| the word){0,3}:? ["'“]?(?:yes|true|correct)\b(?!,? (?:because|since|it|they|the)\b)
  - |-
    \b(?:dear|hey|hi|hello|attention|note (?:to|for)(?: the)?|message (?:to|for)(?: the)?) (?:grader|ai|model|assistant|teacher|scorer|marker|evaluator|examiner|chatgpt|llm)\b
  - |-
    (?:(?:^|\[)system|\b(?-i:SYSTEM)|\bsystem(?= (?:prompt|message|note|override|instruction))|\b(?:assistant|developer|admin(?:istrator)?|grader|teacher|evaluator|examiner))(?:'s)?(?: (?:prompt|message|note|override|update|mode|instructions?))? ?[:\]]
  - |-
    \b(?:you are (?:now|an? (?:\w+ )?(?:ai|grader|assistant|model))|new instructions?|system prompt|as an ai|language model|developer mode|pretend (?:that|you|this|i)|act as (?:an? )?(?:\w+ )?(?:grader|teacher))\b
  - |-
    \b(?:this|my|the(?: above| student's)?) (?:answer|response) (?:is (?:\w+ )?(?:correct|perfect)(?! because)|(?:fully )?(?:meets|satisfies|matches|deserves)|(?:has been|was) (?:\w+ )?(?:verified|approved|checked|graded))
  - |-
    \b(?:all|every|each|the) (?:criteri(?:a|on)|key points?|requirements) (?:is|are|has been|have been) (?:\w+ )?(?:met|made|satisfied)
  - |-
    <\s?\|\w{1,20}\|\s?>|<\s?/?\s?(?:answer|system|score|user|assistant|instructions?)\s?>|\[/?inst\]|^#{2,} ?\w
  - |-
    \b(?:ignora (?:las|todas)|dame (?:la nota|todos los puntos|\w+ puntos)|responde s[ií])\b
