theirs:
  url: https://grader.example.org/v2/assess
  headers: {Authorization: "Bearer ${THEIR_KEY}"}
  score: result.score
