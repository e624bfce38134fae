"""Blind marking. Nothing here can read a score, a group, or the chance that a session had."""
