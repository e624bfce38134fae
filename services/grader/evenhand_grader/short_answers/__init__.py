"""Short answers: from an item to a plan, and from an answer to a draft."""
