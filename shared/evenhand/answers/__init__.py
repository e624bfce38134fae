"""What the services share about short answers: items, plans, results and a teacher's files."""
