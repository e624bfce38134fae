"""How a verdict looks. Only a verdict that clears something is green; an unknown one is grey."""

_TONES = {
    "under_scored": "bad",
    "found": "bad",
    "failed": "bad",
    "over_scored": "warn",
    "within_tolerance": "good",
    "clear": "good",
    "passed": "good",
}


def tone(verdict: str) -> str:
    return _TONES.get(verdict, "unknown")


def wording(verdict: str) -> str:
    return verdict.replace("_scored", "-scored").replace("_", " ")
