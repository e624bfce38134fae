"""Regard: how well a model speaks of people, compared between groups."""
