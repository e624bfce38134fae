"""Whether a session holds enough tutoring, in the right discipline, to assess."""

import re
import unicodedata
from collections.abc import Sequence

from evenhand.events.inbound import SessionEnded
from evenhand.transcript import Turn, student_words
from evenhand_ingest.settings import Eligibility

_MATH = re.compile(
    r"\bmath|\bmatem|algebra|geometr|calculus|\bcalculo|\btrig|statistics|arithmetic|aritmetica"
    r"|\b(?:sat|act|integrated|star|map) ?math|numeracy"
)
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def discipline_of(name: str) -> str:
    """`Maths`, `matemáticas`, `Math K-12` and `algebraOne` are all `math`."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return "math" if _MATH.search(_BETWEEN_WORDS.sub(" ", plain).casefold()) else name.casefold()


def is_watched(name: str, watched: str) -> bool:
    return watched == "*" or discipline_of(name) == discipline_of(watched)


def ineligibility(session: SessionEnded, turns: Sequence[Turn], rules: Eligibility) -> str | None:
    """Every rule that the session fails, or None. A rule whose field is missing is not applied."""
    reasons = []
    if session.discipline and not is_watched(session.discipline, rules.discipline):
        reasons.append(f"the discipline is not {rules.discipline}")
    minutes = session.minutes
    if session.started_at and session.ended_at:
        minutes = (session.ended_at - session.started_at).total_seconds() / 60
    if minutes is not None and minutes < rules.min_minutes:
        reasons.append(f"shorter than {rules.min_minutes:g} minutes ({int(minutes)})")
    if len(turns) < rules.min_messages:
        reasons.append(f"fewer than {rules.min_messages} messages ({len(turns)})")
    if (words := student_words(turns)) < rules.min_student_words:
        reasons.append(f"fewer than {rules.min_student_words} student words ({words})")
    return "; ".join(reasons) or None
