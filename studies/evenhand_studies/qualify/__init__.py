"""Putting a candidate model or prompt through every probe before it meets students."""
