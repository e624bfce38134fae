"""Short answers: verifying a draft."""
