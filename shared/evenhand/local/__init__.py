"""Programs and models that run on this machine, obtained for the user on first use."""
