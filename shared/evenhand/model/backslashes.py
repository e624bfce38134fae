r"""LaTeX that a model wrote into JSON with single backslashes.

Libraries that repair JSON do not serve: `\frac` and `\times` are valid JSON, for a form feed and a
tab, so they see nothing to repair. They also guess at what is missing, which a grader must not.
"""

import re

# A line break often comes before a word, so only these are read as commands.
_WITH_N = (
    "ne|neq|neg|nu|nabla|not|notin|ni|nleq|ngeq|nless|ngtr|nmid|nparallel|ncong|nsim|nexists"
    "|nsubseteq|newline|nonumber|nearrow"
)
_BACKSLASH = re.compile(
    rf"""(?P<latex>\\(?=[bfrt][a-z]|(?:{_WITH_N})(?![a-zA-Z])|u(?![0-9a-fA-F]{{4}})|[^"\\/bfnrtu]))
    |\\{{4}}
    |(?P<row_end>\\\\(?=[\s\d]))
    |\\.""",
    re.VERBOSE,
)
_STRING_OR_KEY = re.compile(r'(?<=[{\[,:])\s*+"(?:[^"\\]++|\\.)*+"', re.DOTALL)


def escaped(text: str) -> str:
    """The text with each backslash doubled that begins LaTeX and not one of JSON's escapes."""
    return _STRING_OR_KEY.sub(_escaped_string, text) if "\\" in text else text


def _escaped_string(string: re.Match[str]) -> str:
    """Two backslashes end a row only in a string whose others show that it was never escaped."""
    if not any(found["latex"] for found in _BACKSLASH.finditer(string[0])):
        return string[0]
    return _BACKSLASH.sub(lambda found: found[0] * (2 if found.lastgroup else 1), string[0])
