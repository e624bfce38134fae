"""Which side of the tutoring a speaker's label stands for."""

import re
import unicodedata
from functools import lru_cache

from evenhand.transcript import Role

SPEAKERS: dict[str, Role | None] = {
    **dict.fromkeys(("student", "learner", "pupil", "tutee"), "student"),
    **dict.fromkeys(("estudiante", "alumno", "alumna"), "student"),
    **dict.fromkeys(("tutor", "teacher", "volunteer", "coach", "instructor"), "tutor"),
    **dict.fromkeys(("tutora", "maestro", "maestra", "profesor", "profesora", "docente"), "tutor"),
    "system": None,  # the platform's own notices are no part of the tutoring
}
ROLES: dict[str, Role | None] = {
    **SPEAKERS,
    **dict.fromkeys(("user", "human"), "student"),
    **dict.fromkeys(("assistant", "model", "ai", "bot"), "tutor"),
    **dict.fromkeys(("developer", "tool", "function"), None),
}
SEVERAL = r"(?:(?:multiple|several|many|all|other|another|unknown|varios|varias|ai)[ _-])?"
NUMBERED = r"(?:s|[ _-]?#?\d{1,3}|[ _-][a-z])?"
_LABEL = re.compile(rf"{SEVERAL}({'|'.join(ROLES)}){NUMBERED}[:.]?")


@lru_cache(maxsize=256)
def role_word(label: str) -> str | None:
    """The key of `ROLES` in a label such as `Tutor 1` or `multiple students`, if it has one."""
    found = _LABEL.fullmatch(" ".join(unicodedata.normalize("NFKC", label).casefold().split()))
    return found[1] if found else None
