"""The critic: turns a draft into a final assessment, or holds it for a person."""
