"""The grader: turns a transcript into a draft assessment."""
