"""Blind marks as a second reference: the draw, the verdicts, and their metrics."""
