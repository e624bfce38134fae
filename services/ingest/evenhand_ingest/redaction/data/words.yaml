# Words that a name must not take with it.
version: 1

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
