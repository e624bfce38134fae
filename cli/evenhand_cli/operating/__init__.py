"""What an operator does to the broker and the store themselves."""
