"""Tuning the grader's instructions for agreement and equity, and testing the result held out."""
