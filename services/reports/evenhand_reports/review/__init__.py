"""The review queue: held work, appeals and a random sample, for a person to decide."""
