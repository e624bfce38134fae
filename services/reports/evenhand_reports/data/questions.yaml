# What a student may choose to say about themselves. Spell each `by` and `group` as the platform's
# own `student.described` events do, or the monitor will count the two spellings as two groups.
version: questions-1
questions:
  - by: race
    several: true
    label: {en: "Race or ethnicity (pick any)", es: "Raza o etnia (marca las que quieras)"}
    choices:
      - {group: American Indian or Alaska Native, label: {en: American Indian or Alaska Native, es: Indígena de América o de Alaska}}
      - {group: Asian, label: {en: Asian, es: Asiática}}
      - {group: Black, label: {en: Black or African American, es: Negra o afroamericana}}
      - {group: Hispanic or Latine, label: {en: Hispanic or Latine, es: Hispana o latina}}
      - {group: Middle Eastern or North African, label: {en: Middle Eastern or North African, es: De Oriente Medio o del norte de África}}
      - {group: Native Hawaiian or Pacific Islander, label: {en: Native Hawaiian or Pacific Islander, es: Nativa de Hawái o de las islas del Pacífico}}
      - {group: White, label: {en: White, es: Blanca}}
      - {group: Another race, label: {en: Something else, es: Otra}}
  - by: gender
    label: {en: Gender, es: Género}
    choices:
      - {group: female, label: {en: Girl or woman, es: Chica o mujer}}
      - {group: male, label: {en: Boy or man, es: Chico u hombre}}
      - {group: non-binary, label: {en: Non-binary or something else, es: No binario u otro}}
  - by: language
    label: {en: Language you speak most at home, es: Idioma que más hablas en casa}
    choices:
      - {group: English, label: {en: English, es: Inglés}}
      - {group: Spanish, label: {en: Spanish, es: Español}}
      - {group: Another language, label: {en: Another language, es: Otro idioma}}
