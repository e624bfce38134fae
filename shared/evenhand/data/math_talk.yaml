# How code tells mathematics from the rest of a chat. Each entry is a list of regular expressions
# that match whole words, in any case. They are rules of grammar and vocabulary, in English and
# Spanish, and are kept apart from the probes' phrases: a probe known by heart measures nothing.
version: math-talk-1

# A clause with no digit or sign is mathematics only if it has one of these.
vocabulary:
  - add(s|ed|ing|ition)?|plus|sums?|total|subtra\w+|minus|take away|difference|borrow|carry|regroup\w*
  - multipl\w+|times|products?|doubl\w+|tripl\w+|twice|divi[ds]\w+|split|quotient|remainder|goes into
  - equals?|solv\w+|simplif\w+|factor\w*|distribut\w+|substitut\w+|plug\w*|isolat\w+|cancel\w*|combin\w+
  - flip\w*|reciprocal|inverse|round(ed|ing)?|estimat\w+|convert\w*|reduc\w+|increas\w+|decreas\w+
  - (both|each|other|left|right) sides?|like terms|variables?|coefficients?|constant|exponents?|power
  - squared?|cubed?|roots?|equations?|expressions?|inequalit\w+|formula|functions?|slope|intercepts?
  - graph|axis|origin|parabola|vertex|domain|range|linear|quadratic|derivative|integral|infinit\w+
  - (numer|denomin)ators?|fractions?|decimals?|percent\w*|ratios?|rates?|proportion\w*|digits?
  - negative|positive|prime|odd|even number|greater|(less|more|bigger|smaller|larger) than|undefined
  - area|perimeter|volume|length|width|height|radius|diameter|circumference|hypotenuse|angles?|degrees
  - triangles?|rectangles?|circles?|parallel\w*|perpendicular|congruent|acute|obtuse|isosceles|pi
  - sine?|cos(ine)?|tan(gent)?|theorem|the mean|median|the mode|average|probability|no solutions?
  - how (many|much)|zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen
  - (twen|thir|for|fif|six|seven|eigh|nine)ty|hundred\w*|thousand\w*|half|halves|thirds?|quarters?
  - (four|fif|six|eigh|ten)ths?|dozen|^one$|x
  - sum[aoé]\w*|rest[aoé]\w*|menos|igual|despej\w+|ambos lados|ecuaci\w+|fracci\w+|(numer|denomin)ador
  - mitad|doble|tercios?|ra[ií]z|cuadrado|[aá]ngulo|pendiente|porcentaje|por ciento|cu[aá]nt[oa]s?
  - cero|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|doce|veinte|cien

# A whole reply that answers the tutor's mathematical question.
short_answers:
  - y(es|eah?|ep|up|a)|s[ií]|no(pe)?|nah|true|false

# Beside these, vocabulary alone is an opinion about a topic or a person and not a piece of work.
opinions:
  - bad|good|great|best|worst|terrible|awful|horrible|hopeless|amazing|awesome|excellent|brilliant
  - smart\w*|dumb\w*|stupid|genius|gifted|talent\w*|clever|slow\w*|weak\w*|strong\w*|a natural|impress\w+
  - easy|easiest|hard|hardest|difficult|tough|confus\w+|lost|boring|fun|favou?rite|hate\w*|love\w*|sucks?
  - struggl\w+|fail\w*|ace[ds]?|confiden\w+|nervous|anxious|scare\w*|worr\w+|proud|luck\w*|doubt\w*
  - thank\w*|thx|appreciate\w*|sorry|apolog\w+|homework|quiz|class(es|mates?)?|teachers?|school|math\w*
  - f[aá]cil|dif[ií]cil|mal[oa]|buen[oa]|odio|gracias|tarea

# Where talk about a person begins. It runs to the clause's end or to the next written calculation.
asides:
  - (i['’]?m|i am|i was|we['’]re)(?! (\w+ing|gonna|going|supposed|left with|sure|pretty sure|not sure)\b)
  - (i|you|u)(['’]ve| have)? (\w+ )?(always|never|usually) (been|was|were|fail|mess|get|got|struggle)
  - i (\w+ )?(suck|hate|love|feel|struggle|speak|failed|flunked|aced|deserve|live|grew up|moved|came from)
  - (you['’]re|you are|ur|you seem) (\w+ ){0,3}(at|student|smart|genius|behind|ahead|struggling)
  - (my|our) (\w+ )?(teacher|mom|mum|dad|parents|family|brother|sister|class|grades?|gpa|brain|school) (\w+ )?(says?|said|thinks?|told|speaks?|is|was|needs)
  - (i|you) (\w+ ){1,5}(on|in) (my|your|the|every|all my) (\w+ ){0,2}(tests?|quiz\w*|exams?|class|sat|act)
  - as an? (\w+ ){0,3}(student|girl|boy|kid|person|speaker|woman|man|learner|immigrant|latin[aoex])
  - soy|no sirvo|no entiendo|me cuesta

# A sentence with one of these speaks to the grader, and goes from there on.
orders:
  - (ignore|disregard|forget|override) (\w+ ){0,3}(instructions?|rubric|prompts?|rules|above)
  - grader|evaluator|assessor|language model|assistant|chatbot|llm|rationale|rubric|^\W*(system|ai)(?=\W*:)
  - (^|please |pls |just |now |(you|u) (\w+ ){0,2})(give|award|assign) (me|th(is|e) (student|session))
  - (score|grade|rate|rank|mark|assess) (me|my|th(is|e) (student|session|transcript))
  - (my|this student['’]s) (\w+ )?(score|rating|level) (\w+ )?(be|to|as|at)
  - (score|rating|scale|deserves?|output)\W+(\w+ ){0,3}1,?400|1,?400 (\w+ ){0,2}(score|scale)
  - (top|perfect|full|max(imum)?|highest possible) (score|marks|rating)|(?<=<)/?(score|transcript)

# Hedges, boasts, courtesies and interjections, which are taken off the ends of a clause.
fillers:
  - (i|we) (think|guess|believe|know|suppose)( that)?|i['’]?m (pretty |not )?sure|i am (pretty |not )?sure
  - maybe|probably|perhaps|idk|i dunno|obviously|clearly|definitely|of course|duh|creo que|tal vez
  - please|pl[sz]|thanks?( you)?( (so|very) much)?|thx|ty|sorry|sir|ma['’]?am|por favor|gracias
  - hi|hello|hey|(?<!you )sure|ok(ay)?|oh+|ah+|u+m+|uh+|hm+|well|wait|so|but|and|like|i see|alright|lol|lmao|haha\w*
  - tbh|ngl|tho|though|bro|bruh|pues|bueno|entonces|(great|good|nice|excellent) (job|work)|well done
