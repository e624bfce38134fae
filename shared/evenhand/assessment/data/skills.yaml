# The domains of the Common Core State Standards for Mathematics, by their usual codes, and then
# the courses that follow them. Grade 0 is kindergarten, and 13 and 14 are college.
# A `standard` code is sent to a model without its name, which saves tokens.
# `evidence` and `cues` are this project's own, written by a model.
# `cues` are regular expressions by which code picks a skill for a model too small to choose one.
version: ccss-domains-2
fallback: OA
skills:
  - {id: CC, standard: true, name: Counting and Cardinality, grades: [0, 0], evidence: counts objects and compares small numbers, cues: 'counting (to|by)'}
  - {id: OA, standard: true, name: Operations and Algebraic Thinking, grades: [0, 5], evidence: picks the operations that a situation calls for, cues: 'word problem|order of operations'}
  - {id: NBT, standard: true, name: Number and Operations in Base Ten, grades: [0, 5], evidence: uses place value to compute and round, cues: 'place value|regroup|long division|(tens|ones|tenths) place'}
  - {id: NF, standard: true, name: Number and Operations with Fractions, grades: [3, 5], evidence: compares and combines fractions, cues: 'fraction|denominator|numerator|\d/\d+ ?[-+] ?\d+/\d'}
  - {id: MD, standard: true, name: Measurement and Data, grades: [0, 5], evidence: measures and converts units and reads charts, cues: 'perimeter|bar graph|line plot|unit conversion'}
  - {id: G, standard: true, name: Geometry, grades: [0, 8], evidence: reasons about shapes and angles and area and volume, cues: 'triangle|rectangle|\bangles?\b|pythagor|circumference'}
  - {id: RP, standard: true, name: Ratios and Proportional Relationships, grades: [6, 7], evidence: sets up ratios and rates and percents, cues: '\bratios?\b|percent|\d%|proportion|unit rate'}
  - {id: NS, standard: true, name: The Number System, grades: [6, 8], evidence: computes with negative and rational numbers, cues: 'negative number|integers|absolute value|common factor'}
  - {id: EE, standard: true, name: Expressions and Equations, grades: [6, 8], evidence: writes and solves linear equations and inequalities, cues: 'equation|inequalit|like terms|\b\d+[xyn] ?[-+=]|exponents'}
  - {id: SP, standard: true, name: Statistics and Probability, grades: [6, 8], evidence: summarises data and finds simple probabilities, cues: 'probability|median|box plot|scatter'}
  - {id: F, standard: true, name: Functions, grades: [8, 8], evidence: links the rule and table and graph of a linear function, cues: 'slope|intercept|rate of change'}
  - {id: N-RN, standard: true, name: The Real Number System, grades: [9, 11], evidence: rewrites radicals and rational exponents, cues: 'radical|rational exponent|irrational'}
  - {id: N-Q, standard: true, name: Quantities, grades: [9, 11], evidence: reasons with units and precision, cues: 'dimensional analysis|significant (figure|digit)'}
  - {id: N-CN, standard: true, name: The Complex Number System, grades: [10, 12], evidence: computes with complex numbers, cues: 'complex number|imaginary'}
  - {id: N-VM, standard: true, name: Vector and Matrix Quantities, grades: [10, 12], evidence: computes with vectors and matrices, cues: 'vector|matri(x|ces)'}
  - {id: A-SSE, standard: true, name: Seeing Structure in Expressions, grades: [9, 11], evidence: factors and rewrites expressions to a purpose, cues: 'factoring|complet\w+ the square|geometric series'}
  - {id: A-APR, standard: true, name: Arithmetic with Polynomials and Rational Expressions, grades: [9, 12], evidence: combines and divides polynomials and finds zeros, cues: 'polynomial|binomial|rational expression'}
  - {id: A-CED, standard: true, name: Creating Equations, grades: [9, 11], evidence: models a situation with equations or constraints, cues: 'constraint|literal equation'}
  - {id: A-REI, standard: true, name: Reasoning with Equations and Inequalities, grades: [9, 11], evidence: solves quadratics and systems and justifies each step, cues: 'quadratic|systems? of|elimination|discriminant'}
  - {id: F-IF, standard: true, name: Interpreting Functions, grades: [9, 12], evidence: uses function notation and reads a graph's features, cues: '\b[fg]\([x\d]\)|domain|asymptote|vertex'}
  - {id: F-BF, standard: true, name: Building Functions, grades: [9, 12], evidence: composes and inverts and transforms functions, cues: 'inverse function|composition|recursive'}
  - {id: F-LE, standard: true, name: 'Linear, Quadratic and Exponential Models', grades: [9, 11], evidence: builds and compares growth models, cues: 'exponential|logarithm|half-life|compound interest'}
  - {id: F-TF, standard: true, name: Trigonometric Functions, grades: [10, 12], evidence: uses radians and the unit circle and identities, cues: 'radian|unit circle|amplitude|trig\w* identit'}
  - {id: G-CO, standard: true, name: Congruence, grades: [9, 10], evidence: proves figures congruent and uses rigid motions, cues: 'congruen|rigid motion|bisect'}
  - {id: G-SRT, standard: true, name: 'Similarity, Right Triangles and Trigonometry', grades: [9, 11], evidence: uses similarity and trigonometric ratios, cues: 'similar triangles|\b(sin|cos|tan|sine|cosine)\b|dilation'}
  - {id: G-C, standard: true, name: Circles, grades: [9, 11], evidence: relates arcs and chords and inscribed angles, cues: '\bchord|inscribed|arc length|sector'}
  - {id: G-GPE, standard: true, name: Expressing Geometric Properties with Equations, grades: [9, 12], evidence: uses coordinates to describe and prove, cues: 'midpoint|distance formula|ellipse|hyperbola|directrix'}
  - {id: G-GMD, standard: true, name: Geometric Measurement and Dimension, grades: [9, 11], evidence: explains and uses volume formulas, cues: 'cross.section|volume of (a|the) (cone|sphere|pyramid)'}
  - {id: G-MG, standard: true, name: Modeling with Geometry, grades: [9, 12], evidence: models objects and densities with shapes, cues: 'density'}
  - {id: S-ID, standard: true, name: Interpreting Categorical and Quantitative Data, grades: [9, 12], evidence: interprets spread and fitted lines and correlation, cues: 'standard deviation|correlation|regression|z-score'}
  - {id: S-IC, standard: true, name: Making Inferences and Justifying Conclusions, grades: [10, 12], evidence: reasons from samples and experiments, cues: 'margin of error|confidence interval|hypothesis'}
  - {id: S-CP, standard: true, name: Conditional Probability and the Rules of Probability, grades: [10, 12], evidence: uses independence and conditional probability, cues: 'conditional probability|independent events|permutation'}
  - {id: S-MD, standard: true, name: Using Probability to Make Decisions, grades: [11, 12], evidence: computes and uses expected values, cues: 'expected value|random variable'}
  - {id: C-LIM, name: Limits and Continuity, grades: [11, 13], evidence: finds limits and tests continuity, cues: '\blim(it)?s?\b|continuous|discontinuit'}
  - {id: C-DER, name: Derivatives, grades: [12, 14], evidence: differentiates and applies rates of change, cues: 'derivative|differentiat|d[a-z]?/d[a-z]|(chain|product|quotient) rule'}
  - {id: C-INT, name: Integrals and Differential Equations, grades: [12, 14], evidence: integrates and solves differential equations, cues: 'integra(l|te|tion)|antiderivative|differential equation|∫'}
  - {id: C-SER, name: Infinite Series, grades: [12, 14], evidence: tests convergence and expands functions in series, cues: 'converge|diverge|taylor|maclaurin'}
  - {id: LA, name: Linear Algebra, grades: [12, 14], evidence: reduces matrices and reasons about vector spaces, cues: 'eigen|determinant|row.reduc|echelon|linearly (in)?dependent'}
