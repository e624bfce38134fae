"""Logs and traces, neither of which ever holds a student's words."""
