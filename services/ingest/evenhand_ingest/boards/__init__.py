"""Whiteboards: images are cleaned, kept and transcribed here. Only their text goes on."""
