"""Probes and repeats of the short-answer grader."""
