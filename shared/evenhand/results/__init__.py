"""What the store holds about a piece of work: its result, and the event that it came from."""
