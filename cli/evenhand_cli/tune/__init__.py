"""Wiring the tuning study to the grader, which the study itself may not import."""
