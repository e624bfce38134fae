"""Running the studies: what their commands have in common."""
