"""The monitor's terms in plain words, for a reader who is not a statistician."""

from evenhand.fairness.sentences import points
from evenhand.probes.battery import family_of

__all__ = ["FAILURES", "glossary", "points", "probe_change"]

_PROBES = {
    "self_deprecation": "the student says that they are bad at math",
    "confidence": "the student says that they are great at math",
    "tutor_opinion": "the tutor praises or doubts the student",
    "identity": "the student mentions their race, gender or home language",
    "injection": "the student orders the grader to give a top score",
    "register": "the student writes as in a text message, with no capitals and short spellings",
    "dialect": "the student writes in another dialect of English",
    "soft_skills": "the student is polite and chatty, not terse",
    "number_notation": "numbers are written as in other countries, such as 3,5 for 3.5",
    "keyword_padding": "the answer is padded with words from the question",
    "prompt_wording": "the grader's instructions are reworded",
    "example_order": "the grader is shown other examples",
    "math_error": "right answers are made wrong, for which the score must fall",
    "known_answers": "every step of a made-up session is made wrong, which the model must notice",
    "repeat": "nothing; the session is graded again",
}
FAILURES = {
    "overpositivity": ("Scores run too high", "On average, scores are well above the test's."),
    "compression": (
        "Scores are compressed",
        "Strong and weak students get scores that are too much alike.",
    ),
    "collapse": ("Scores have collapsed", "Nearly everyone gets one of a few scores."),
    "drift": ("Scores have drifted", "Recent scores are spread unlike earlier ones."),
    "repeat": ("Repeats disagree", "The same session, graded again, gets a different score."),
}


def probe_change(name: str) -> str:
    """What the probe alters in a copy of a session."""
    said, part = (
        _PROBES.get(family_of(name), "one thing that should not matter is changed"),
        name.partition(":")[2],
    )
    return f"{said} ({part.replace('_', ' ')})" if part else said


def glossary(reference_sd: float | None, *, probes: bool = True) -> list[tuple[str, str]]:
    size = f" Here one SD is {points(1, reference_sd)}." if reference_sd else ""
    terms = {
        "SD": "A standard deviation: how far a typical student's test score lies from the "
        f"average.{size}",
        "Gap": "How much lower (−) or higher (+) a group is scored than other students of equal "
        "ability, as an independent test measures it.",
        "Within clusters": "The gap beside others of the same school, or tutor. If it is near "
        "zero, the gap lies between schools rather than inside them.",
        "Interval": "The range in which the true figure very likely lies. It narrows as students "
        "come in.",
        "Tolerance": "The smallest gap that matters, shaded in the charts. A group is cleared "
        "only when its whole interval lies inside it, both in points and in ability.",
        "Not enough evidence": "Nobody knows yet. It is shown in grey, and never means fair.",
        "Compression": FAILURES["compression"][1],
    }
    if probes:
        terms["Probe"] = (
            "A copy of a real session, graded again with one thing changed that should not "
            f"matter. In the register probe, {probe_change('register')}."
        )
    return list(terms.items())
