"""The `evenhand` command: the only package that imports the others."""
