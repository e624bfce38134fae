"""Short answers on the command line: a teacher's files in, scores and plans out."""
