"""Blind marks as a second reference: the draw and the verdicts."""
