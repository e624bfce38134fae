"""Removing personal details from text, while leaving the math alone."""
