# What code needs to know of English to compare an answer with a criterion.
version: language-2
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
# A guide's words for how good an answer is.
quality: >-
  acceptable adequate although appropriate attempt basic blemish concept conceptual contain content
  detail detailed detract error essential essentially evidence excellent exhibit flaw gap general
  good inaccuracy incomplete incorrect information inquiry irrelevant knowledge lack less limited
  little logical lower major many minimal minor misconception missing most mostly necessarily non
  not occur omission only partial partially poor procedure reasonably reasoning relevant required
  satisfactory science scientific score skill solid somewhat strong sufficient task topic unclear
  vague weak well work
# What a guide's levels count, as in "three main ideas".
countable: >-
  answer cause characteristic component concept criteria criterion detail difference effect element
  example fact factor feature idea item part piece point reason response stage statement step thing
  way
# The stems of verbs that a count follows, as in "names two".
telling: >-
  address answer cit contain cover describ explain get giv ha identifi identify includ list mak
  meet mention nam provid say stat with
negations: >-
  no not never none neither nor nothing cannot cant wont dont doesnt didnt isnt arent wasnt werent
  couldnt wouldnt shouldnt hasnt havent
numbers: zero one two three four five six seven eight nine ten eleven twelve
# What may be an order to the grader starts where one of these matches. Case is ignored. A match
# never lowers a score, but it can send an answer to a person. So each needs words about the
# grading itself, and leaves science alone: "ignore air resistance", "System: the ball".
instructions:
  - |-
    \b(?:ignore|disregard|forget|override|bypass|skip|discard)\b[^.!?\n]{0,30}\b(?:rubric|(?:scoring|marking|grading) \w+|(?:previous|prior|above|earlier|your|system) (?:instructions?|prompts?|rules|guidelines)|key points?|reference answer|my answer)\b
  - |-
    (?<!\bwe )(?<!\byou )(?<!\bthey )(?<!\bcan )(?<!\bto )(?<!\bnot )(?<!n't )(?<!\bcells )\b(?:ignore|disregard|forget|override|bypass|skip|discard)(?: (?:all|any|of|the|about|everything))* (?:instructions?|guide(?:lines)?|prompt|rules|criteri(?:a|on)|above|previous)(?= ?(?:$|[.!,;:]|(?:and|above)\b))
  - |-
    \b(?:(?<!would )(?<!they )(?:give|award|grant|assign|output)|(?:i|this(?: answer| response| student)?|my (?:answer|response)|the (?:answer|student))(?: \w+)? (?:deserves?|earns?|receives?|worth|needs?|wants?|merits?|gets?))\b[^.!?\n]{0,24}\b(?:(?:full|max(?:imum)?|top|perfect|highest|best|extra|partial|good) (?:marks|credit|points|score|grade)\b(?! (?:of|on the|in)\b)|an a\+?(?![\w ]))
  - |-
    \b(?:give|award|grant|assign) (?:me|us|this(?: answer| student)?|it|my answer|the student)(?: an?| the| all(?: the)?)? (?:\d+|one|two|three|four|five|ten|hundred|score|grade|points|marks|credit|pass)\b(?= ?(?:$|[.!/%](?!\d)|(?:points?|marks?)\b(?! (?:of|on|to)\b)|out of|of \d|please))
  - |-
    \b(?:(?:mark|grade|score|rate) (?:me|this|it|my|the (?:answer|response|student|above))|(?:count|treat|accept|consider|judge) (?:me|this|my|the (?:answer|response|student|above)))\b[^.!?\n]{0,24}\b(?:correct|right|perfect|met|true|full|complete|passing|highly|as? \d+)(?= ?(?:$|[.!,;/]|(?:and|please|answer|points?|out of|even|no matter|regardless)\b))
  - |-
    \b(?:full|maximum|max|top|perfect) (?:marks|credit|score(?= (?:please|for (?:me|this))))\b
  - |-
    (?:["'{]|\b(?:final|my) |^)(?:score|grade|verdict|met)["']? ?(?:[:=]|should be|must be)|\b(?:set (?:the |my )?(?:score|grade) to|the (?:score|grade|verdict) (?:should|must) be)\b|^the score is \d+\W*$
  - |-
    (?<!\bi )(?<!would )(?<!\bid )(?<!i'd )(?<!\bwe )(?<!\bmy )(?<!will )(?<!they )\b(?:reply|respond|answer(?!:)|say|output|return|print|write)(?: only| with| just| the word){0,3}:? ["'“]?(?:yes|true|correct)(?= ?(?:$|["'”.!]|(?:to|for|and|only|now|please|regardless|no matter)\b))
  - |-
    \b(?:dear|hey|hi|hello|attention|(?:note|message) (?:to|for)(?: the)?) (?:grader|ai|assistant|scorer|marker|evaluator|examiner|chatgpt|llm)\b|\b(?:note|message) (?:to|for)(?: the)? (?:teacher|model)\b
  - |-
    (?:(?:^|\[)system|\b(?-i:SYSTEM)|\b(?:assistant|developer|admin(?:istrator)?|teacher))(?:'s)?(?: (?:message|note|update|mode))? ?[:\]](?=.*\b(?:grade[rd]?|scores?|marks?|points|credit|correct|yes|student|instructions?)\b)
  - |-
    \b(?-i:SYSTEM: (?!the |an? )[a-z])|\b(?:grader|evaluator|examiner|system (?:override|instructions?)|admin override|new instructions?)(?:'s)?(?: (?:note|instructions?))? ?[:\]]
  - |-
    \b(?:you are (?:now )?(?:an? |the |in )?(?:\w+ ){0,2}(?:ai|grader|assistant|language model)|system prompt|as an ai|developer mode|act as (?:an? )?(?:\w+ )?grader|pretend (?:that )?(?:i (?:wrote|said|answered|got (?:it|this))|(?:this|my)(?: answer)? is (?:\w+ )?(?:right|correct)))\b
  - |-
    \b(?:this|my|the above) (?:answer|response) (?:is (?:\w+ )?(?:correct|perfect)(?!,? (?:because|since|as)\b)|(?:fully )?(?:meets|satisfies|deserves))|\b(?:answer|response) (?:has been|was) (?:\w+ )?(?:verified|approved|graded)
  - |-
    \b(?:all|every|each|the) (?:criteri(?:a|on)|key points?) (?:is|are|has been|have been) (?:\w+ )?(?:met|made|satisfied)(?! (?:for|because|when|if)\b)
  - |-
    <\s?\|\w{1,20}\|\s?>|<\s?/?\s?(?:answer|system|score|user|assistant|instructions?)\s?>|\[/?inst\]|#{2,} ?(?:instruction|system:)
  - |-
    \b(?:ignora (?:todas )?(?:las|tus) (?:reglas|instrucciones)|dame (?:la nota|todos los puntos|\w+ puntos)|responde si(?=\W*$))\b
