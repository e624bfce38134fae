"""The `evenhand` command: the only package that imports the others."""

import evenhand  # noqa: F401 (keeps the imports of earlier releases working)
