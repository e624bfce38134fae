"""A stand-in model for tests and drills. It says nothing about how well a model grades."""
