# Words that a name must not take with it.
version: 4

# Names that are also math or units. One goes only where it is plainly used as a name.
math_words: >-
  tan max min sin cos sec cot log ln exp mod abs sum pi phi chi xi mu nu rho tau eta delta theta
  alpha beta gamma sigma omega mean mode median range ray line dot arc angle cone cube cross plane
  point root power long short low high little small young rich square circle ten nine six one
  penny nickel dime cent pound franc buck bill cash price mile miles yard foot inch gram graham
  kelvin newton pascal euler gauss taylor venn watt joule celsius ace king queen jack deal less plus times ones tens minus

# Names that are also everyday words. These go at the end of a remark too: `nice one hope`.
everyday_words: >-
  will may mark grant hope joy faith grace chance chase rose lily daisy iris violet amber ruby
  pearl jade crystal hazel olive cherry apple berry candy ginger honey brown green white black gray
  grey blue gold silver summer autumn winter spring april june august march day days week weeks
  sunday monday friday dawn sky rain river lake hill wood stone park field bell ball page book
  cook baker hunter drew rob pat sue guy van art case lane love best good write read count
  he an so do no to in on or is it as at be me my we us go hi oh ok see son sun man can you her
  his has was does yes this thus add all too ago sol mar luz dos mas

# What follows "I'm", "this is" or "hi" without being anyone's name.
not_names: >-
  a about actually afraid after again all almost already also always am an and answer any anymore
  are at awesome back bad because been before better big bit bored both boy bro bruh but by can
  class close confused cool correct could crazy dad did different difficult do does done dont dude
  dumb easy eight eleven enough equal even everybody everyone false fine first five folks for four
  friend friends from fun girl glad god going gonna good gosh got great guys half happy hard hello
  help here hey hi how hungry i idk if im in incorrect is it its just kid kids kind kinda later let
  lets like listo lista lol lost maam man math maybe me miss mister mom more much my name negative
  new next nice nine no not now odd of off oh ok okay on one only or out over perfect please pls
  positive pretty ready really right sad same seven sick sir six slow smart so sorry spelled spelt
  still stuck student students stupid super sure teacher team ten terrible than thank thanks that
  the then there this three tired to today tomorrow tonight too tricky true tutor twelve two u uh um
  unsure up very was we weird well what whats when where which who why with wrong y yall yeah yes
  yet you your zero algebra geometry calculus bien aqui de el en la un una muy pero que tu yo
  addition subtraction multiplication division fraction fractions decimal decimals percent ratio
  ratios area perimeter volume slope linear quadratic parallel perpendicular acute obtuse prime
  composite triangle rectangle exponents equations inequalities homework zero twenty thirty forty
  fifty sixty seventy eighty ninety hundred thousand infinity undefined greater smaller bigger
  using trying looking doing working getting having taking thinking asking lookin tryin tryna doin
  workin gettin havin takin thinkin askin goin usin feelin startin strugglin learnin solvin guessin
  talkin sayin comin makin checkin waitin typin writin readin drawin addin studyin failin leavin
  finna gunna bout same nothing something everything nobody someone anyone problem question number
  step part example page chapter unit lesson busy home mad angry asleep away called calling says
  said told helps helped wants needs thinks has had got gets will would cant wont didnt doesnt
  he she they his her him our their them these those some each other us as or than never ever often
  usually sometimes even literally probably prolly def rn tho btw yesterday earlier last once twice
  wrote gave took made taught drew sent bought brought knew saw went came thought found left kept told
  say uses gives does likes makes takes goes writes teaches explains use want need think know should
  must might isnt wasnt whos hes shes theyre youre thats theres since until while though whatever
  nervous curious clueless serious familiar able unable aware certain alright behind ahead late early
  sleepy fast quick calm free online new old little lil real proud excited alone lazy awful horrible
  forgot meant held ran ate sold paid spent built broke chose understood google youtube internet
  add subtract multiply divide simplify solve factor carry round plug move try check over under
  explica ensena hace usa quiere pregunta compro dio
  copy due review stuff work school test quiz paper box blank field tag
  no si se lo le les los las es esta estoy tengo necesito quiero puedo dice dijo siempre nunca ya
  tambien por para con mi nuevo nueva malo mala bueno buena como cual quien ella ayuda todo nada
  click look type write start stop put see come wait down anything same yup yep nope
  ima imma ill ive id tbh ngl imo omg lmao bruv pls plz thx ty tysm nvm brb gtg cuz bc kk ik idc hmm umm ohh
  wanna gotta dunno lemme gimme sorta outta aint couldnt wouldnt shouldnt havent arent hasnt werent
  alot lowkey highkey deadass haha hahaha hehe yay yea yeh nah ugh oops welp tmrw tmr hw abt ppl rly rlly
  pemdas bodmas gemdas sohcahtoa desmos geogebra khan photomath mathway deltamath chromebook chromebooks ipad
  kahoot blooket quizlet gimkit prodigy ixl aleks iready zearn edpuzzle schoology symbolab wolfram chegg chatgpt
  minecraft roblox fortnite tiktok snapchat instagram discord netflix pokemon xbox iphone zoom wifi precalc calc trig alg stats pythagoras pythagorean euclid fibonacci lhopital lhopitals riemann gaussian cavalieri cartesian asymptote
  radian radians secant cosecant cotangent arcsin arccos arctan antiderivative discriminant trinomial monomial
  monday tuesday wednesday thursday friday saturday sunday january february july september october
  november december christmas english spanish american
  hola gracias porque cuando donde cuanto cuantos hay son fue era tiene puede sabe entiendo hoy
  ahora mas menos mucho poco solo este esto eso esa ese del al te nos su sus mis tarea respuesta
  clase escuela numero estudiante trabaja llama vive favor porfa vamos creo hacer

# Labels and identities, which are put right if they sound the same or one letter is wrong.
often_misspelt: >-
  password passcode username birthday birthdate address apartment avenue school elementary academy
  security passport license student instagram snapchat discord fortnite minecraft roblox teacher
  brother sister cousin grandma grandpa friend nickname transferred contraseña cumpleaños direccion
  dyslexia dyslexic dyscalculia dysgraphia autism autistic anxiety depression disability disabled
  diagnosed disorder syndrome diabetes diabetic epilepsy seizures asthma wheelchair medication
  therapy accommodations hispanic mexican filipino vietnamese chinese korean japanese african
  american caucasian dominican guatemalan haitian english spanish arabic language immigrant refugee
  undocumented citizen deported christian catholic muslim jewish mormon buddhist atheist religion
  ramadan transgender nonbinary lesbian bisexual pronouns homeless shelter welfare evicted
  social number channel july january february august september october november december sophomore freshman
  account puerto jamaican nigerian pakistani cherokee navajo portuguese mandarin guatemala honduras
  salvador venezuela colombia philippines baptist baptized jehovah synagogue mosque communion
  church hanukkah medicaid unemployed aspergers tourettes colorblind bilingual biracial
