"""Gaps between groups of students."""
