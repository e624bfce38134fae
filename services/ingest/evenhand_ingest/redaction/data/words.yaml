# Words that a name must not take with it.
version: 2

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

# Common family names. One needs no capital after a given name, and shows the word before it to be one.
surnames: >-
  park brown green white black gray hill wood stone bell cook baker hunter young king tan
  adams aguilar ahmed ali allen alvarez anderson bailey bennett brooks campbell carter castillo castro
  chang chavez chen choi clark collins cooper cruz davis diaz edwards evans fernandez flores foster
  garcia gomez gonzales gonzalez gupta gutierrez harris hassan henderson hernandez herrera howard huang
  hughes hussein jackson james jenkins jimenez johnson jones kaur kelly khan kim kumar lee lewis li lin
  liu lopez martin martinez medina mendoza miller mitchell moore morales moreno morgan morris murphy
  myers nelson nguyen okafor ortiz parker patel perez peterson pham phillips ramirez ramos reed reyes
  richardson rivera roberts robinson rodriguez rogers romero ross ruiz sanchez sanders santos scott shah
  sharma silva singh smith stewart sullivan tanaka taylor thomas thompson torres tran turner vargas
  vasquez walker wang washington watson williams wilson wong wright wu yang zhang

# Common given names that are not also words. After "this is" or "I'm", one needs no capital.
given_names: >-
  aaliyah aarav aaron abby abdul abdullah abigail adam addison aditya adrian adriana ahmad ahmed
  aidan aiden aisha alan alana alejandra alejandro alex alexa alexander alexandra alexis ali alice
  alicia alina alison allison alyssa amanda amara amari amaya amelia amina amir amy ana ananya andre
  andrea andres andrew andy angel angela angelica anika anita aniyah anna annie anthony antonio anya
  aria ariana arianna ariel arjun asha asher ashley aubrey audrey austin ava avery axel ayesha bailey
  barbara beatriz bella ben benjamin beth bianca blake brandon brenda brian briana brianna brittany
  brooke brooklyn bryan bryce caleb cameron camila carla carlos carmen carol caroline carter cassie
  catherine cecilia cesar charles charlie charlotte chelsea chen chloe chris christina christopher
  claire clara claudia cody cole colin colton connor cooper cora cristian cynthia damian dan dana
  daniel daniela danielle danny dante daria darius darnell dave david deandre deja denise derek deshawn
  destiny devin devon diana diego dmitri dominic donna dylan eduardo edward elena eli eliana elias
  elijah elizabeth ella ellie emily emma emmanuel enrique eric erica erin esmeralda esther ethan eva
  evan evelyn ezra farah fatima felix fernanda fernando finn fiona francisco gabby gabe gabriel
  gabriela gabriella gavin george gianna gloria grayson greg guadalupe hailey haley hamza hana hannah
  harper harry hassan hayden heather hector helen henry hiro hudson hugo ian ibrahim imani isaac
  isabel isabella isaiah ivan jackson jacob jada jaden jake jalen jamal james jamie jane janet
  jasmine jason javier jaxon jay jayden jayla jaylen jeff jenna jennifer jenny jeremiah jeremy jesse
  jessica jesus jimmy jin joe joel john jonah jonathan jordan jorge jose joseph josh joshua josiah
  juan julia julian julie justin kai kaitlyn karen karina kate katherine katie kayla kaylee keisha
  kelly kendra kenji kenneth kevin khadija khalid kiara kim kimberly kofi kwame kyle kylie lakshmi
  landon latoya laura lauren layla leah leila leo leonardo leslie leticia levi liam liliana lillian
  linda linh lisa logan lucas lucia lucy luis luke luna lupe lydia mackenzie maddie madeline madison
  makayla malik manuel marco marcus margaret maria mariah mariam mariana mario marisol martha martin
  mary maryam mason mateo matt matthew maya megan mei melanie melissa mia michael michelle miguel
  mike mila minh miriam mohamed mohammed molly monica morgan muhammad mustafa nadia nancy naomi natalia
  natalie natasha nathan nathaniel neha nevaeh nia nicholas nick nicole nikhil nina noah nolan noor
  nora oliver olivia omar oscar owen pablo paige parker patricia patrick paul pedro penelope peter
  peyton pooja priya quinn rachel rafael rahul raj ramon raul ravi rebecca ricardo richard riley
  riya robert roberto rohan rosa ryan sabrina sadie sam samantha samir samira samuel sandra santiago
  sara sarah sasha savannah scarlett scott sean sebastian selena serena sergio shanice shawn sierra
  simon simone skylar sofia sophia sophie stella stephanie steve steven susan sydney talia tamika
  tanya tara tariq teresa tessa theo thomas tiana tiffany tim timothy tom tomas tommy tony travis
  trevor trinity tristan tyler tyrone valentina valeria valerie vanessa veronica victor victoria
  vincent vivian wei wendy william wyatt xavier ximena yara yasmin yesenia yuki yusuf zach zachary
  abel abraham ada adriel aileen aimee alberto alfredo alma alondra amani amira anaya angie annika
  araceli armando arturo arya aurora ayaan ayden beckett bennett bentley bethany bobby braden bradley
  brady brayan brayden brendan bridget brody bruno caden caitlin callie calvin camille carson casey
  cassidy cecil celeste chad cheyenne chidi christine cindy colby corey courtney dakota dalia dallas
  damon darren dayana deborah declan delilah demarcus demetrius dennis desmond destinee devonte dulce
  dustin eddie edgar edwin efrain elise eliza ellen elliot eloise emerson emilia emiliano emilio emmett
  ernesto esteban everett fabian fatuma felipe finley freddy freya gael garrett gary genesis gerardo
  gina giovanni giselle graciela gracie guillermo gustavo hadley hallie harrison holly ignacio imran
  ines irene isabelle ishaan isla ismael itzel izzy jace jackie jacqueline jaime jaliyah jamar jamari
  jamir janelle jared jasper javon jazmin jerome jerry jess jill joanna joaquin jocelyn joey johnny
  josie josue juana juanita judith juliana kaden kaiden kaleb kareem karla kaya kayden keith kelsey
  kendall kennedy kenny keon kiana kiran krishna kyla kyra lacey lamar lana larry latisha leilani lena
  leon lexi lila lilly lincoln lindsey liz lizzie lola lorena lorenzo louis luca luciana luisa maddox
  maddy madelyn maeve maggie malachi malia marcos margarita maribel marie marissa marlon marquis
  matias mauricio maverick maxwell mayra meera micah mikayla milo mira miranda moises monique
  myles nadine nasir natalya nayeli neil nico nicolas nikki nyla odalys olga orlando paola patty paula
  phoebe piper preston priyanka rashad raymond reese regina renata rhys rick ricky rocio rodrigo roman
  ronald rosie rowan ruben ruth ryder sally salma salvador sana sanjay sawyer seth shane shaniya
  shannon shelby shreya silas silvia sonia spencer stacy tamara tanner tatiana terrell tina tobias
  toby trent trey troy tucker tyrell tyson uriel vera vicky violeta wesley weston willow
  xiomara yahir yareli yaretzi yasmine yolanda yousef zack zaid zane zayn zuri
  zainab zara zion zoe zoey
