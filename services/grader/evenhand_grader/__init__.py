"""The grader: turns a transcript into a draft assessment."""

import evenhand  # noqa: F401 (keeps the imports of earlier releases working)
