"""Planting one fault in the simulator, and seeing what the real services make of it."""
