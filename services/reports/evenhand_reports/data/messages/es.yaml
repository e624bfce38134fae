# Written by a language model, and not yet read by a native speaker.
version: es-4
language: es
name: Español
months: [ene, feb, mar, abr, may, jun, jul, ago, sep, oct, nov, dic]

texts:
  day: "{day} {month}"
  time: "{hour}:{minute:02}"
  when: "{day} {year}, {time} {zone}"
  title: Tu informe de progreso
  skip: Ir al informe
  languages: Idioma
  subjects: Materias
  no_subject: Matemáticas
  notice: Una IA hizo este informe a partir de tus chats de tutoría. No es una calificación y puede equivocarse.
  simulated: Esto es una demostración. Los números vienen de un simulador y no dicen nada de un trabajo real.
  uncalibrated: Los puntajes de la IA todavía no se han comparado con resultados de exámenes reales.
  paused: Los informes están en pausa mientras unas personas revisan cómo funciona la IA. Tus sesiones están guardadas. Vuelve más tarde.
  subject_paused: Tu informe de {subject} está en pausa mientras unas personas revisan cómo funciona la IA. Tus sesiones están guardadas. Vuelve más tarde.
  partly_paused: Algunas de tus sesiones todavía no aparecen, mientras unas personas revisan cómo funciona la IA. Están guardadas.
  corrected: Se corrigió un puntaje, y este informe usa la corrección. Tu lista de sesiones dice qué cambió.
  nothing_yet: Todavía hay muy poca información. Tu informe aparecerá aquí cuando hayamos visto una sesión.

  forecast_session: Tu próximo trabajo como este
  forecast_class: Tu próximo trabajo de clase
  not_a_class_mark: Este pronóstico es para trabajos como los de tu tutoría. No es una nota de clase.
  one_session: Esto es solo tu sesión del {day}.
  all_sessions: Ver tu informe completo
  summary_session: En otros trabajos como este, podrías sacar entre {low}% y {high}%. No es una nota de clase.
  summary_class: En tus próximos trabajos de clase como este, podrías sacar entre {low}% y {high}%.
  lead_in: En un trabajo como este, podrías sacar más o menos
  range: "{low}–{high}%"
  certainty_first_guess: Es un primer cálculo. Una sola sesión es muy poca información, así que tu resultado real bien podría ser más alto o más bajo.
  certainty_rough: Es un cálculo aproximado a partir de {sessions} sesiones. Tu resultado real podría ser más alto o más bajo, y la práctica puede cambiarlo.
  certainty_steady: Se basa en {sessions} sesiones, y las más recientes cuentan más. Sigue siendo un cálculo, y la práctica puede cambiarlo.
  too_little: Hay muy poca información para hacer un pronóstico.
  too_little_why: Eso no dice nada de tu capacidad para las matemáticas. Escribir tus pasos en la próxima sesión ayudará.
  too_little_waiting: Una sesión espera a que la mire una persona. Si le da un puntaje, tu pronóstico aparecerá aquí.
  trend: Cómo ha cambiado
  trend_key: Cada barra es el pronóstico después de una sesión.
  trend_point: "{day}: de {low}% a {high}%"

  strengths: Lo que va bien
  no_strengths: Todavía no tenemos un ejemplo claro para mostrarte. Escribir tus pasos nos ayuda a encontrar uno.
  practise: Qué practicar ahora
  no_practise: No tenemos un ejemplo de algo para practicar. Pregunta en tu tutoría qué probar ahora.
  you_wrote: Escribiste el {day}
  next_step: "Prueba esto:"

  feedback: Cuéntanos qué tal lo hicimos
  rating: ¿Te parece acertado este pronóstico?
  felt_too_low: Muy bajo
  felt_right: Acertado
  felt_too_high: Muy alto
  result: ¿Ya tienes un resultado real?
  result_label: Tu resultado, en porcentaje o como 17/20
  result_hint: De tu siguiente prueba, examen o tarea. Solo lo usamos para revisar y mejorar los pronósticos.
  result_which: ¿Para qué pronóstico era?
  result_option: "{day} ({low}–{high}%)"
  result_given: "Nos dijiste {result:g}% para el pronóstico del {day}."
  send: Enviar
  saved: Gracias. Lo guardamos.
  appeal: Pide que lo mire una persona
  appeal_hint: Si algo te parece incorrecto o injusto, una persona leerá tu sesión. Siempre está bien pedirlo.
  appeal_which: ¿Qué sesión?
  appeal_note: ¿Qué te parece mal? (Puedes dejarlo en blanco.)
  appeal_note_hint: No escribas tu nombre ni otros datos personales.
  appeal_saved: Gracias. Una persona mirará esa sesión.
  groups: Ayúdanos a comprobar que la IA es justa
  groups_hint: Es opcional. Puedes saltarte todo, o cualquier pregunta, y tu informe no cambia.
  groups_why: Solo usamos tus respuestas para comprobar si la IA trata por igual a distintos grupos de estudiantes. La IA nunca las ve, y tampoco la persona que mira tu sesión. Puedes retirarlas cuando quieras.
  groups_skip_one: Saltar esta
  groups_consent: Acepto compartir estas respuestas para comprobar que la IA es justa.
  groups_share: Compartir mis respuestas
  groups_skip: No, gracias
  groups_given: Ya compartiste tus respuestas. Gracias.
  groups_withdraw: Retirar mis respuestas
  groups_withdrawn: Quitamos las respuestas que diste aquí.
  failed: No pudimos guardarlo.
  failed_result: Escribe un número del 0 al 100, o tus puntos, como 17/20. Con puntos extra, puede llegar a 150.
  failed_groups: Elige al menos una respuesta y marca la casilla para aceptar. O sáltate esta parte.
  failed_other: Puede que tu informe haya cambiado. Inténtalo de nuevo.

  sessions: Tus sesiones
  session_on: Sesión del {day}
  state_counted: Cuenta
  state_checked: Revisada por una persona
  state_with_a_person: Esperando a que la mire una persona
  state_not_counted: "No cuenta: no pudimos evaluarla de forma justa"
  state_unreadable: "No cuenta: no pudimos leer tu pizarra"
  images_unreadable: "Imágenes que la IA no pudo leer: {count}"
  images_left_out: "Imágenes que la IA no vio: {count}"
  state_ineligible: "No cuenta: muy corta, o no era de matemáticas"
  outcome_raised: Lo pediste, y una persona subió tu puntaje.
  outcome_lowered: Lo pediste, y una persona bajó tu puntaje.
  outcome_unchanged: Lo pediste. Una persona la miró y dejó el puntaje igual.
  outcome_now_counted: Lo pediste, y una persona le dio un puntaje. Ahora cuenta.
  outcome_removed: Lo pediste, y una persona quitó el puntaje. Ya no cuenta.
  outcome_still_not_counted: Lo pediste. Una persona la miró y sigue sin poder evaluarse.
  outcome_since_regraded: Lo pediste, y una persona la miró. El puntaje cambió desde que lo pediste.
  corrected_by_person: Una persona la corrigió el {day}.
  corrected_by_regrade: Se corrigió el {day}, cuando la IA la evaluó de nuevo.
  score_moved: "El puntaje pasó de {before:g} a {after:g}, sobre {top:g}."
  score_given: "No tenía puntaje, y ahora tiene {after:g} sobre {top:g}."
  score_removed: "Se quitó su puntaje de {before:g}."
  left_out: Se muestran {shown} de tus {total} sesiones.
  show_all: Ver todas
  zone: Zona horaria
  zone_change: ¿Las horas no coinciden?
  zone_use: Usar esta zona horaria
  groups_yours: Tus respuestas sobre ti
  groups_before: Si alguna vez compartiste aquí respuestas sobre ti, puedes retirarlas.
  groups_withdrawing: Estamos quitando las respuestas que hayas dado aquí. No tienes que hacer nada más.
  failed_away: Algo no funciona de nuestro lado. Inténtalo de nuevo en unos minutos.
  failed_closed: Una persona ya miró esa sesión. Puedes ver lo que decidió en tu lista de sesiones.

  expired: Este enlace ya venció
  expired_why: Los enlaces dejan de funcionar después de un tiempo, para proteger tu informe. Pide uno nuevo donde recibes tutoría.
  unknown: Este enlace no abre ningún informe
  unknown_why: Revisa que lo copiaste completo, o pide uno nuevo donde recibes tutoría.
  away: No podemos hacerlo ahora
  away_why: Algo no funciona de nuestro lado. Inténtalo de nuevo en unos minutos.

criteria:
  method:
    strength: Eliges un método adecuado
    practise: Elegir un método
    step: Antes de calcular, escribe una frase que diga qué vas a hacer y por qué.
  steps:
    strength: Cada paso sale del anterior
    practise: Ir paso a paso
    step: Repite este problema con un paso en cada línea, y di por qué es válido cada paso.
  answer:
    strength: Llegas a la respuesta correcta
    practise: Comprobar tu respuesta
    step: Pon tu respuesta en el problema y mira si funciona.
  arithmetic:
    strength: Tus cálculos son correctos
    practise: Calcular con cuidado
    step: Vuelve a hacerlo despacio y compruébalo con la operación contraria.
  revision:
    strength: Vuelves atrás y corriges errores
    practise: Repasar tu trabajo
    step: Cuando una respuesta falle, busca la primera línea con error y sigue desde ahí.
  givens:
    strength: Usas los datos del problema
    practise: Usar los datos del problema
    step: Subraya cada número del problema y anota qué representa.
  other:
    strength: Aquí trabajaste bien
    practise: Vale la pena repasarlo
    step: Resuelve este problema otra vez sin mirar, y compáralo con lo que escribiste.

skills:
  CC: {name: Contar, exercise: Después cuenta dos montones de monedas y di cuál tiene más.}
  OA: {name: Problemas y operaciones, exercise: Después haz un dibujo de tres problemas antes de resolverlos.}
  NBT: {name: Valor posicional y números grandes, exercise: "Después haz tres más, redondeando primero para estimar cada respuesta."}
  NF: {name: Fracciones, exercise: Después dibuja 1/2 + 1/4 como barras cortadas en partes iguales.}
  MD: {name: Medidas y datos, exercise: Después mide tres cosas y escribe cada longitud en dos unidades.}
  G: {name: Geometría, exercise: Después dibuja tres figuras y anota cada lado y ángulo que conozcas.}
  RP: {name: Razones y porcentajes, exercise: "Después calcula el precio de un artículo si 4 cuestan $6, y luego el de 10."}
  NS: {name: Números negativos y fracciones, exercise: Después muestra −3 + 8 y 2 − 7 en una recta numérica.}
  EE: {name: Expresiones y ecuaciones, exercise: "Después resuelve 4x + 7 = 31, haciendo lo mismo en ambos lados."}
  SP: {name: Estadística y probabilidad, exercise: Después escribe siete números y calcula su media y su mediana.}
  F: {name: Funciones, exercise: Después haz una tabla y una gráfica de y = 2x + 1.}
  N-RN: {name: Raíces y exponentes, exercise: Después escribe tres raíces cuadradas como potencias y al revés.}
  N-Q: {name: Unidades y cantidades, exercise: "Después pasa 60 millas por hora a pies por segundo, anotando cada unidad."}
  N-CN: {name: Números complejos, exercise: "Después multiplica (2 + i)(3 − i), usando i² = −1."}
  N-VM: {name: Vectores y matrices, exercise: "Después suma dos vectores con un dibujo, y otra vez con números."}
  A-SSE: {name: Factorización, exercise: Después factoriza x² + 7x + 12 y vuelve a multiplicar.}
  A-APR: {name: Polinomios, exercise: Después multiplica (x + 2)(x − 5) y comprueba el resultado con x = 1.}
  A-CED: {name: Plantear ecuaciones, exercise: Después convierte dos problemas en ecuaciones y di qué significa cada letra.}
  A-REI: {name: Resolver ecuaciones, exercise: "Después resuelve x + y = 10 con x − y = 2, y comprueba tu respuesta en ambas."}
  F-IF: {name: Interpretar funciones, exercise: "Después dibuja una gráfica y marca dónde sube, baja y cruza los ejes."}
  F-BF: {name: Construir funciones, exercise: "Después grafica x², x² + 3 y (x − 3)², y di qué se movió."}
  F-LE: {name: Crecimiento lineal y exponencial, exercise: Después haz una tabla que sume 3 cada vez y otra que triplique.}
  F-TF: {name: Funciones trigonométricas, exercise: "Después dibuja el círculo unitario y marca 30°, 45° y 60°."}
  G-CO: {name: Congruencia, exercise: Después marca los lados y ángulos correspondientes de dos triángulos.}
  G-SRT: {name: Triángulos semejantes y rectángulos, exercise: "Después dibuja un triángulo 3-4-5 y calcula el seno, el coseno y la tangente de un ángulo agudo."}
  G-C: {name: Círculos, exercise: "Después dibuja un ángulo central y uno inscrito en el mismo arco, y compáralos."}
  G-GPE: {name: Geometría con coordenadas, exercise: Después marca dos puntos y calcula su punto medio y su distancia.}
  G-GMD: {name: Volumen, exercise: Después calcula el volumen de una lata con su radio y su altura.}
  G-MG: {name: Modelar con figuras, exercise: Después elige un objeto y estima su volumen con figuras sencillas.}
  S-ID: {name: Interpretar datos, exercise: Después grafica diez datos y describe el patrón en una frase.}
  S-IC: {name: Sacar conclusiones de los datos, exercise: Después busca una encuesta y anota a quién preguntaron y a quién no.}
  S-CP: {name: Probabilidad condicional, exercise: Después dibuja un diagrama de árbol para sacar dos cartas seguidas.}
  S-MD: {name: Probabilidad y decisiones, exercise: Después calcula el valor esperado al lanzar un dado.}
  C-LIM: {name: Límites, exercise: Después elige una función y calcula sus valores cada vez más cerca de un punto.}
  C-DER: {name: Derivadas, exercise: Después deriva una función y comprueba su pendiente en un punto de la gráfica.}
  C-INT: {name: Integrales, exercise: Después calcula una integral y deriva tu respuesta para comprobarla.}
  C-SER: {name: Series infinitas, exercise: Después suma los cinco primeros términos de una serie y mira hacia dónde van las sumas.}
  LA: {name: Álgebra lineal, exercise: Después resuelve un sistema pequeño con una matriz y sustituye tu respuesta.}

# By the subject's English name, in lower case. One that is not here keeps that name.
subjects:
  math: Matemáticas
  mathematics: Matemáticas
  arithmetic: Aritmética
  fractions: Fracciones
  elementary math: Matemáticas de primaria
  middle school math: Matemáticas de secundaria
  high school math: Matemáticas de preparatoria
  prealgebra: Preálgebra
  pre algebra: Preálgebra
  algebra: Álgebra
  algebra 1: Álgebra 1
  algebra i: Álgebra 1
  algebra 2: Álgebra 2
  algebra ii: Álgebra 2
  geometry: Geometría
  trigonometry: Trigonometría
  precalculus: Precálculo
  pre calculus: Precálculo
  calculus: Cálculo
  calculus ab: Cálculo AB
  calculus bc: Cálculo BC
  statistics: Estadística
  probability: Probabilidad
  linear algebra: Álgebra lineal
  sat math: Matemáticas del SAT
  integrated math 1: Matemáticas integradas 1
  integrated math 2: Matemáticas integradas 2
  integrated math 3: Matemáticas integradas 3
  integrated math 4: Matemáticas integradas 4
