"""Calling graders that are not ours. They are called from here, where no demographic is."""
