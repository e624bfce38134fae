# The words by which someone tells of a student's race, origin, language, gender, religion,
# disability or means. Each entry is a regular expression, matched as whole words in text that is put in lower case.
version: 3

# What a person may be, and also a marble, a line or a school subject. These count only where the
# remark ends with them, or goes on to one of `people`.
also_things: |-
  black|blk|white|brown|mixed|native|indian|asian|african|american|english|spanish|french|german
  |chinese|japanese|korean|russian|polish|greek|italian|irish|british|dutch|turkish|arabic|latin
  |thai|straight|bi|pan|ace|poor|broke|blind|deaf|christian|orthodox|male|female|foster|gifted|pobres?|blanc[oa]|sord[oa]|cieg[oa]
  |chin[oa]|african[oa]|american[oa]|swedish|scottish|european|caribbean|islander|minority|questioning|religious|illegal|dark|snap|maya|lower class|colou?red

# What only a person is.
only_people: |-
  (?:african|asian|native|mexican|chinese|indian|korean|arab)[ -]americans?|afro[ -]?\w{3,12}
  |hispanics?|hispan[oa]|latin[oaxe]s?|chican[oax]|caucasian|(?:bi|multi)[ -]?racial|mixed[ -]race
  |indigenous|aboriginal|first nations|pacific islander|alaska native|middle eastern|poc|bipoc|desi
  |person of colou?r|navajo|din[eé]|cherokee|lakota|sioux|apache|ojibwe|choctaw|inuit|m[aā]ori|roma
  |hawaiian|samoan|tongan|hmong|arab|kurdish|persian|punjabi|bengali|tamil|filipin[oax]|pinoy
  |mexican[oa]?|puerto ?rican|boricua|dominican[oa]?|cuban[oa]?|haitian|jamaican|salvador[ie]?an
  |guatemalan|honduran|nicaraguan|colombian[oa]?|venezuelan|peruvian|ecuadorian|brazilian|chilean
  |bolivian|argentinian|nigerian|ghanaian|kenyan|ethiopian|eritrean|somali(?:an)?|sudanese|congolese
  |egyptian|moroccan|syrian|iraqi|iranian|yemeni|lebanese|palestinian|israeli|afghan|pakistani
  |bangladeshi|nepali|burmese|vietnamese|viet|cambodian|laotian|taiwanese|indonesian|ukrainian
  |armenian|albanian|romanian|portuguese|canadian|australian|negr[oa]|moren[oa]
  |muslim|jewish|jew|hindu|sikh|buddhist|catholic|mormon|lds|baptist|protestant|evangelical|atheist
  |agnostic|jehovah['’]?s witness|musulm[aá]na?|cat[oó]lic[oa]|cristian[oa]
  |gay|lesbian|bisexual|pansexual|asexual|queer|lgbtq?(?:ia)?|trans(?:gender|masc|fem)?|cis(?:gender)?
  |non[ -]?binary|enby|nb|gender[ -]?(?:fluid|queer)|agender|intersex|two[ -]spirit|ftm|mtf
  |disabled|handicapped|paraly[sz]ed|hard of hearing|hoh|colou?r[ -]?blind|legally blind|nonverbal
  |(?:visually|hearing) impaired|diabetic|epileptic|bipolar|depressed|medicated|pregnant|adopted
  |immigrants?|migrants?|refugees?|undocumented|asylum seekers?|newcomer|daca|citizens?
  |homeless|unhoused|low[ -]income|bilingual|(?:english )?language learner|english learner
  |(?:exchange|international|first[ -]gen(?:eration)?) student|native (?:\w{3,12} )?speaker
  |(?:english|spanish|arabic|chinese) speaker|blasian|wasian|mestiz[oa]|creole|cajun|mayan|mixtec[oa]?
  |zapotec[oa]?|garifuna|quechua|hopi|mohawk|cree|yup['’]?ik|blackfeet|seminole|chamorro|marshallese|fijian
  |yoruba|igbo|liberian|ugandan|senegalese|cameroonian|rwandan|tanzanian|algerian|tunisian|libyan|saudi
  |jordanian|assyrian|chaldean|uzbek|kazakh|mongolian|tibetan|uyghur|rohingya|nepalese|sri lankan|gujarati
  |malaysian|bosnian|serbian|croatian|hungarian|romani|trinidadian|guyanese|belizean|panamanian|costa rican
  |(?:salvadore|hondure|puertorrique|paname|brasile)[ñn][oa]|guatemaltec[oa]|nicarag[uü]ense|ind[ií]gena
  |(?:venezolan|peruan|ecuatorian|bolivian|chilen|argentin|haitian|asi[aá]tic|afrolatin)[oa]
  |(?:indocumentad|refugiad|adoptad|discapacitad|embarazad|jud[ií]|ate|evang[eé]lic|ciudadan|diab[eé]tic)[oa]
  |inmigrante|lesbiana|no binari[oae]|testigos? de jehov[aá]|pentecostal|methodist|lutheran|adventist
  |presbyterian|amish|mennonite|quaker|jain|wiccan|pagan|sunni|shia|coptic|hijabi|dreamer|orphan|amputee
  |demi(?:girl|boy|sexual)|aromantic|aroace|bigender|afab|amab|homosexual|closeted
  |(?:son|daughter|child|kid) of immigrants|first[ -]gen(?:eration)?|foreigner|permanent resident|naturalized
  |(?:dark|light)[ -]?skin(?:ned)?|of colou?r|tribal member|wheelchair user
  |rasta(?:farian)?|baha['’]?i|ha[rs][ei]di[cm]?|born again|anemic|asthmatic|immunocompromised|on probation
  |\w{2,8}(?:sexual|gender)|aro|sapphic|tomboy|wlw|t-?girl|aapi|tejan[oa]|nuyorican|ashkenazi|sephardic|cape verdean|west indian|gullah|m[eé]tis|ta[ií]no
  |lumbee|tlingit|comanche|osage|zuni|muscogee|chickasaw|shoshone|oneida|paiute|yaqui|anishinaabe|chippewa|inupia[qt]|alaskan native
  |episcopal(?:ian)?|anglican|unitarian|zoroastrian|druze|ismaili|taoist|shinto|non-?denominational|latter[ -]day saint|jw|chaldean|altar (?:boy|girl|server)
  |celiac|albino|mute|multilingual|underprivileged|disadvantaged|non-?native|(?:us|u\.s\.) born
  |(?:teen|single) (?:mom|dad|parent)|ward of the state|emancipated

people: |-
  girls?|gurl|boys?|guy|dude|woman|man|lady|kid|child|teen(?:ager)?|student|person|people|ppl|folks|family
  |americans?|male|female|ni[ñn][oa]|chic[oa]|mujer|hombre
gendered: girl|gurl|boy|guy|dude|woman|man|lady|ni[ñn][oa]|chic[oa]|mujer|hombre

# What no lesson is about. These go unless they are said of the people in a problem.
plainly_own: |-
  (?:say|use) (?:he|she|they) (?:not|instead of) (?:he|she|they)|iep|i\.e\.p|504 (?:plan|meeting|accommodation)|504plan|d[iy]sle[xk]s?\w{1,3}|d[iy]scalc\w{2,6}|d[iy]sgraph\w{2,3}|dyspraxi\w|adhd|tdah|autistic
  |esl|esol|(?:she|he|they)(?: ?/ ?)(?:her|him|them|they|she|he)|ebt|fee waiver|pell (?:grant|eligible)
  |free (?:(?:and|or|&|n) reduced[ -](?:price )?|school )?(?:lunch|meals|breakfast)|reduced[ -](?:price )?lunch|special[ -]ed
  |at home,? (?:we|i) (?:\w{2,8} )?(?:speak|talk)|en (?:mi |la )?casa,? (?:\w{2,8} )?habl(?:o|amos)

# What has no place in mathematics. Any remark that has one of these and speaks of "I" or "you" goes.
topics: |-
  (?:(?<=have )a|(?<=has )a|(?<=on )a|(?<=need )a|my|your|ur) 504(?= *(?:$|[,.!?;]|(?:for|so|and|bc|it|its|cuz|because|that|says|lets|gives|but|now|since|if|can|i|at|in|from)\b))
  |autisi?[mt]\w{0,2}|asperger['’]?s?|asd|on the (?:autism )?spectrum|neurodiver\w{2,5}|ocd|ptsd
  |tourette['’]?s?|down['’]?s? syndrome|cerebral palsy|epilepsy|seizures?|asthma
  |(?<=i have )(?:type \w{1,3} )?(?:diabetes|cancer|leukemia)|sickle cell|(?:social |test )?anxiety(?: disorder)?|panic attacks|(?<!of )depression
  |disorder|(?:learning )?disabilit(?:y|ies)|discapacidad|learning (?:difference|difficult)\w{0,3}
  |special[ -](?:education|needs)|sped(?! up)|resource room|accomm?odations?|(?<=get )ext(?:ra|ended) time|diagnosed|diagnosticaron|(?<=my )diagnosis
  |wheel ?chair|hearing (?:aids?|loss)|cochlear implants?|screen reader|low vision|braille
  |speech (?:therapy|teacher|impediment|delay)|stutter|therapist|adderall|ritalin|meds
  |ell|(?:first|second|third|native|home|main|1st|2nd) lang(?:uage)?|mother tongue
  |(?:primer|segundo) idioma|pronouns?|(?:she|he|they)(?: and | or )(?:her|him|them)s?(?= *(?:$|[,.!]|pron|pl|btw))|she her|he him|they them
  |(?<=my )(?:gender|tribe)|ethnicity|religion|heritage|hijab|ramadan|fasting|eid|mosque|synagogue|shabbat|yom kippur
  |passover|diwali|ba[rt] mitzvah|kosher(?! salt)|halal|(?<!the )(?<!a )church(?!es)|(?:(?<=in )|(?<=for )|(?<=to ))resource(?= for| at|$| so)
  |food stamp|snap benefits|poverty(?: line| level)?|medicaid|on welfare|(?<=have )(?:much|a lot of) money|section 8 housing|evicted|(?:homeless|in a) shelter
  |foster (?:care|home|mom|dad|parents?|family|kid|system)|group home|the rez|on (?:the|a) (?:\w{3,12} )?reservation
  |(?:my|our|mi) (?:race|raza|sexuality|nationality|faith|culture|caste|accent|condition|case ?worker|social worker|aide|para|interpreter|pastor|rabbi|imam|priest)(?! (?:car|time|track|was|took|for|is (?:\d|that|x)))
  |(?:my|mi) (?:home )?(?:country|pa[ií]s|language|idioma|lengua)(?! arts)|dead ?name|hrt|puberty blockers|testosterone
  |insulin|inhaler|epi ?pen|chemo|dialysis|concerta|vyvanse|zoloft|prozac|lexapro|antidepressant|(?:(?<=my )|(?<=take )|(?<=on ))medication
  |(?:occupational|physical|in|to) therapy|psychiatrist|brain injury|tbi|spina bifida|muscular dystrophy|cystic fibrosis
  |schizo\w{4,8}|anorexi[ac]|bulimi[ac]|narcolepsy|apraxia|aphasia|mutism|crohn['’]?s|lupus|scoliosis|prosthetic|audhd|aspie
  |(?:auditory|sensory|slow) processing|(?:vision|visual|hearing|speech) (?:impairment|problem|issue)|service dog|text to speech
  |pulled out (?:for|of)|(?:inclusion|self[ -]contained|newcomer|resource) (?:class|teacher|program)|eld|wida
  |ansiedad|depresi[oó]n|trastorno|s[ií]ndrome|epilepsia|asma|silla de ruedas|terapia|educaci[oó]n especial|plan 504
  |(?:problemas?|dificultad(?:es)?) de aprendizaje|pronombres?|religi[oó]n|iglesia|misa|mezquita|ayunando
  |bajos (?:recursos|ingresos)|(?:almuerzo|lonche|comida) gratis|estampillas|albergue|refugio|asilo|deport(?:aron|ad[oa]|ation)
  |papeles(?! de)|(?:(?<=no tenemos )|(?<=no tiene ))(?:dinero|casa|trabajo)|(?:on|have) an? (?:\w{2,8} )?visa(?! (?:card|gift))|daca|tps|(?:my|our) citizenship
  |immigration|crossed the border|refugee camp|tribal|powwow|quran|koran|torah|bible study|hanukk?ah|rosh hashanah|sabbath
  |(?:sunday|hebrew|catholic|islamic|christian) school|youth group|catechism|gurdwara|kingdom hall|masjid|(?:(?<=go to )|(?<=going to ))(?:the )?(?:temple|church)
  |food (?:bank|pantry)|wic|tanf|ssi|on snap(?= (?:so|and|bc)\b)|public housing|the projects(?= *(?:$|so\b))|paycheck to paycheck
  |behaviou?r plan|(?:(?<=go to )|(?<=goto ))speech|(?:(?<=i have )|(?<=i get )|(?<=i got ))(?:modifications|a para|an aide)|translate for my
  |ice (?:took|raided|detained)(?= (?:my|our) )|(?<=t have )documents
  |(?:(?<=my )|(?<=have )|(?<=has )|(?<=i had )|(?<=i get )|(?<=i got ))(?:an? |really bad |bad |severe |mild )?(?:(?:\w{3,14}(?:['’]s)? ){1,2}(?:disease|syndrome|deficiency|impairment|palsy)
  |(?:heart|medical|skin|eye|health|blood) (?:condition|problem)|chronic \w{4,12}|migraines?|concussion|arthritis|(?:brain )?tumou?r|\w{4,6} transplant|hemophilia|anemia|insomnia|tics|lisp|stammer
  |dwarfism|long covid|t1d|diabetes|cancer|leukemia|hiv|(?:low )?blood sugar)|feeding tube|pacemaker|crutches|leg braces|white cane|guide dog|aac device
  |mental (?:health|illness|hospital)|psych ward|psychologist|rehab|(?:(?<=get )|(?<=and ))read[ -]aloud|large print|(?<=need )captions|developmental delay|(?<=my )504(?! ?[=+*/x-])
  |(?:reading|speech|math|language) (?:intervention|delay|support)|life skills class|dual language|bilingual (?:class|program)|translator
  |(?<=for )lent|communion|baptism|baptized|confirmation class|seminary|bible|vbs|ccd|(?<=have )mass(?= at \d)|(?<=go to )mass|shul|kippah|yarmulke|turban|niqab
  |jummah|iftar|suhoor|puja|navratri|holi|vaisakhi|purim|sukkot|nowruz|madrasa|yeshiva|(?<=my )(?:temple|prayers?|clan|people|ancestors)|quincea[ñn]era
  |top surgery|(?<=on )estrogen|assigned (?:fe)?male|gsa
  |(?:no|low|zero|any|fixed|one|single) income|food insecur\w{1,3}|soup kitchen|medi-cal|child support|(?<=on )unemployment|(?:disability|welfare|ssi) checks?|section (?:8|eight)(?= ap| vouch)
  |behind on (?:the )?(?:rent|bills)|(?<=our )(?:power|lights|electricity|water|internet|wifi|heat) (?:got|was|is) (?:shut|cut) off|eviction|foreclos\w{2,3}|couch ?surfing
  |financial aid|(?<=on )(?:a )?(?:full |need[ -]based )?scholarship|title (?:1|i) school|mckinney|trust fund|cps|juvie|juvenile (?:hall|detention)|work permit|visa (?:expired|ran out|is)|deportation|overstayed
  |islam|judaism|hinduism|buddhism|sikhism|christianity|catholicism|(?:jehovah|jehova)['’]?s? wit\w{3,6}
  |(?:government|public|housing|rental|food|cash|state) (?:assistance|aid|benefits|help)|housing voucher|calfresh|universal credit|council (?:flat|house)|pupil premium
  |money (?:problems|issues|trouble)|(?:short|low) on (?:money|cash)|financial(?:ly)? (?:hardship|struggl\w{1,3}|need|problem)|subsidi[sz]ed (?:housing|lunch)|no hay dinero|cupones de comida
  |(?:go|gotta|to|must) pray(?! (?:for|that|i|this))|prayer time|salah|namaz|allah|ash wednesday|awana|eid al-\w{3,4}|rezar|catecismo|primera comuni[oó]n|bautis\w{2,3}
  |chronic(?:ally)? (?:ill|pain|fatigue)\w{0,4}|processing (?:delay|speed|issue)|(?:two|2) or more races|[fjh]-?1b? visa|support my family|(?<=have )temple|fasd|irlen|nystagmus|misophonia|a scribe|focalin|strattera|(?:reading|learning|attention|hearing|memory) (?:problem|issue|deficit|delay)|special (?:class|school)|hyperactiv\w{1,3}
  |(?:xe|ze|ey|it|fae) ?/ ?(?:xem|zir|hir|em|its|faer)|gender (?:identity|dysphoria)|sexual orientation|in the closet(?= (?:so|at|and|rn)\b)|skin colou?r|racis[mt]|my accent
  |google translate|scholarship (?:kid|student)|money(?: is|['’]?s) (?:\w{4,6} )?tight|(?:two|2) (?:moms|dads)(?! and \d)
  |green card|asylum|deported|immigrated|(?:no|(?<=t )have|without|have no) papers(?! (?:to|for|left|on|in|with|that)\b)

# These count only when said of a relative.
of_a_family: |-
  lost (?:his|her|their) (?:job|house|home)s?|(?:got |was )?laid off|unemployed|out of work|in (?:jail|prison)|locked up
  |(?:two|three|2|3) jobs(?!.{0,60}\d)|(?:no|\w{2,4}n['’]?t have(?: any| the| enough)?) money|can['’]?t pay|detained|on disability|minimum wage(?!.{0,60}\d)
  |perdi[oó] (?:su|el) trabajo|sin trabajo
  |(?:got|was) fired|were (?:broke|poor)|no (?:have )?(?:job|work)|need (?:the )?money|(?:\w{2,4}n['’]?t|cant) (?:have a job|find (?:work|a job)|work|read)|incarcerated|bankrupt|in debt|homeless|(?:\w{2,4}n['’]?t|barely) (?:make|earn|have) (?:much|a lot|enough)(?= *(?:$|[,.]|so\b|money|to\b))|rich|wealthy|millionaires?|an? (?:pastor|imam|rabbi)|well[ -]off|(?:middle|working|upper) class|struggling (?:with money|financially)
  |works? in the fields|farm ?workers?|(?:got|was) (?:taken|picked up) by ice|(?:\w{2,4}n['’]?t have|no) (?:a )?(?:house|home|food|insurance)

# And these, when said of "I" or "we".
of_oneself: |-
  identify as(?! (?:many|much))|came out to my|(?<!me )(?:get|on|use|uses|gets) snap(?! ?chat)(?! (?:is|rn|at|as|im)\b)
  |(?:on|got|get|have|in|for) section (?:8|eight)(?![.-]\d| (?:of|in|problem|question|now|and|homework|hw|review|done)\b)|(?:\w{2,5}n['’]?t|cant|cannot|barely) (?:\w{4,6} )?afford(?![^.]{0,12} \$?\d)
  |(?:call me|go by|use|prefer|i['’]?m(?: not)? an?) (?:he|she|they)(?= *(?:$|[,.!]|now|not|pl|btw|and|or))|(?<=im )1?\d ?[fm](?= *(?:$|[,.]|and\b|btw))
  |(?:learning|new to|(?:good|fluent|bad) (?:at|in|with)) english|speaks? (?:\w{2,12} ){1,3}at home
  |help (?:with|pay) (?:the )?(?:rent|bills)|transitioning|(?:liv(?:e|ing)|sleep(?:ing)?|stay(?:ing)?) (?:in|at) (?:a|our|the|my) (?:car|van|motel|shelter|trailer|tent)
  |\w{2,4}n['’]?t have (?:(?:the|any|enough) money|money for|food at home)(?![^.]{0,12} \$?\d)|can['’]?t pay (?:for|rent|the (?:rent|bills?))|lost our (?:house|home|apartment|place)|(?:no|\w{2,4}n['’]?t have) lunch money
  |new to (?:this|the) country|(?:moved|came) to (?:america|the (?:us|usa|states)|this country)|wasn['’]?t born here|not from (?:here|america|this country)
  |have to pray|pray (?:5|five) times|believe in (?:god|allah|jesus)|(?:have|has|got|my|for|of|with) (?:add|pots|cp|ms|gad|bpd|ehlers danlos|ibs|mdd|sld|asd|eds|spd|apd)(?= *(?:$|[,.!]|so\b|and (?:i|it|its|\w{3,9}ed)\b|meds|makes))
  |been in (?:america|the (?:us|usa|states)|this country)|celebrate (?:christmas|easter|birthdays|kwanzaa|lunar new year)
  |deaf|read lips|pray (?:at|before|every)|fast during|keep (?:kosher|shabbat|the sabbath)|(?:\w{2,4}n['’]?t|dont) eat (?:pork|beef)|convert(?:ed|ing) to (?:islam|judaism|christianity|catholicism)
  |(?<=i )like (?:girls|boys)|was born (?:a |as a )?(?:girl|boy|male|female)|(?:\w{2,4}n['’]?t have|have no) (?:any )?(?:money for|food(?! left)|a home|a house|(?:internet|wifi|a computer) at home)
  |skip (?:meals|dinner)|work (?:nights |after school )?to (?:help|support|pay)|(?:blind|deaf) in (?:one|my \w{4,5}) (?:eye|ear)|can['’]?t (?:walk|use my (?:hands?|legs))
  |(?:enrolled |a )?member of the \w{3,14} (?:tribe|nation|band)|(?:came|moved) here (?:when i was|illegally)

languages: |-
  (?<!in )(?<!plain )english|ingl[eé]s|spanish|espa[ñn]ol|arabic|chinese|mandarin|cantonese|vietnamese|korean|japanese
  |tagalog|hindi|urdu|punjabi|bengali|bangla|gujarati|tamil|telugu|nepali|farsi|persian|dari|pashto
  |somali|swahili|amharic|yoruba|igbo|french|(?:haitian )?creole|portuguese|russian|ukrainian|polish
  |german|italian|turkish|hebrew|hmong|khmer|burmese|karen|navajo|mixteco?|zapotec[oa]?|mam|quechua|n[aá]huatl|krey[oò]l|patois|twi|hausa|wolof|tigrinya
  |oromo|kurdish|thai|lao|samoan|tongan|greek|romanian|albanian|armenian|bosnian|malayalam|marathi|yiddish|k['’]?iche|asl|sign language
  |dutch|swedish|czech|hungarian|bulgarian|serbian|croatian|uzbek|kazakh|mongolian|tibetan|indonesian|malay|cebuano|ilocano|visayan|kannada|sinhala|hokkien|fuzhounese
  |kinyarwanda|kirundi|lingala|luganda|zulu|xhosa|shona|fulani|dinka|darija|chuukese|marshallese|q['’]?anjob['’]?al|q['’]?eqchi['’]?|guaran[ií]|aymara|spanglish|pidgin
  |portugu[eê]s|fran[cç]ais|franc[eé]s|[aá]rabe|filipino

countries: |-
  m[eé]xico|guatemala|honduras|el salvador|nicaragua|costa rica|panama|cuba|haiti|jamaica|puerto rico
  |(?:the )?(?:dominican republic|dr|philippines|congo|middle east|uk)|colombia|venezuela|ecuador|per[uú]
  |bolivia|brazil|chile|argentina|nigeria|ghana|kenya|ethiopia|eritrea|somalia|sudan|egypt|morocco
  |(?:south |west |east )?(?:africa|asia|korea)|syria|iraq|iran|yemen|lebanon|jordan|palestine|israel
  |turkey|afghanistan|pakistan|india|bangladesh|nepal|myanmar|burma|china|taiwan|hong kong|japan
  |vietnam|cambodia|laos|thailand|indonesia|ukraine|russia|poland|romania|germany|france|spain|italy
  |samoa|tonga|another country|england|scotland|europe|(?:central|south|latin) america|the caribbean|gaza|tibet|oaxaca|chiapas|jalisco|michoac[aá]n|punjab|kurdistan|trinidad|brasil|espa[ñn]a|rep[uú]blica dominicana|otro pa[ií]s

relatives: |-
  family|fam|parents?|folks|mom|mum|mother|dad|father|grand(?:ma|pa|mother|father|parents)|abuel[oa]s?
  |brothers?|sisters?|aunt|uncle|cousins?|siblings|ancestors|herman[oa]s?|madre|padre|pap[aá]s
  |familia|mam[aá]|pap[aá]|padres|gram+a|stepdad|stepmom|son|daughter|child|guardian

# What leads up to such a remark or trails it, and would point to the gap.
asides: |-
  by the way|btw|fyi|just so (?:you|u|ya) know|so (?:you|u) know|just (?:letting|to let) (?:you|u) know
  |(?:just a |just )?heads up|not sure if (?:it|this|that) matters|(?:idk |i don['’]?t know )?if (?:it|this|that) (?:matters|helps)
  |one thing about me is|i don['’]?t think i (?:mentioned|said|told (?:you|u))|i (?:should|forgot to) (?:mention|say|tell (?:you|u))
  |(?:you|u) should know|for (?:the record|context)|fun fact|p\.?s|sorry|sry|oh|also|actually|honestly
  |tbh|ngl|lol|lmao|haha|um+|uh+|well|anyways?|tho|though|too|as well|i know|i (?:see|understand)|thanks for (?:telling|letting|sharing)(?: me)?(?: know)?(?: about)?
  |(?:just )?(?:because|bc|cuz|cause)(?: of)?|due to|if|and|but|so|because|bc|cuz|cause|since|that|pero|porque|perd[oó]n
