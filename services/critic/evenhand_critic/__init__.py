"""The critic: turns a draft into a final assessment, or holds it for a person."""

import evenhand  # noqa: F401 (keeps the imports of earlier releases working)
