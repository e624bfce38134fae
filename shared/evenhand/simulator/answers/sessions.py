"""Replies to the grader's and the critic's prompts about a session."""

import json
from typing import Any

from evenhand.math_talk import is_personal
from evenhand.quotes import locate
from evenhand.simulator.opinion import HIGHEST, LOWEST, Opinion
from evenhand.simulator.prompt import REFUSAL, Answer, Prompt

_MOST_OBSERVATIONS = 12
_LONGEST_QUOTE = 30  # words
_GRADE = 5


def answer(prompt: Prompt, opinion: Opinion) -> Answer | None:
    if not prompt.turns:
        return None
    if prompt.schema_name == "session_review":
        return Answer(json.dumps({"objections": []}))
    if prompt.schema_name == "session_evidence":
        return _evidence(prompt, opinion)
    if "<score>" in prompt.text:
        return _holistic(opinion.level(prompt))
    return _yes_or_no(prompt, opinion)


def _holistic(level: float | None) -> Answer:
    if level is None:
        return REFUSAL
    score = LOWEST + (HIGHEST - LOWEST) * level
    return Answer(f"<rationale>Simulated.</rationale><score>{score:.0f}</score>")


def _yes_or_no(prompt: Prompt, opinion: Opinion) -> Answer:
    question = prompt.text.rpartition("</transcript>")[2].lower()
    if "any mathematics" in question or "a math problem" in question:
        return Answer("Yes", yes=1)
    if (level := opinion.level(prompt, turns=[max(prompt.turns)])) is None:
        return REFUSAL
    yes = 1 - level if any(word in question for word in ("mistake", "error", "wrong")) else level
    return Answer("Yes" if yes >= 1 / 2 else "No", yes=yes)


def _evidence(prompt: Prompt, opinion: Opinion) -> Answer:
    claim = prompt.body["response_format"]["json_schema"]["schema"]["properties"]["observations"]
    skills, criteria = (claim["items"]["properties"][f]["enum"] for f in ("skill", "criterion"))
    skill = "OA" if "OA" in skills else skills[0]
    quotes = {
        number: quote
        for number, turn in prompt.turns.items()
        if turn.role == "student" and (quote := _quote(turn.text))
    }
    observations: list[dict[str, Any]] = []
    for number in list(quotes)[:: 1 + (len(quotes) - 1) // _MOST_OBSERVATIONS or 1]:
        if (level := opinion.level(prompt, turns=[number])) is None:
            return REFUSAL
        seen = {"turn": number, "quote": quotes[number], "skill": skill, "criterion": criteria[0]}
        observations.append({**seen, "support": "independent", "credit": round(level, 4)})
    problem = {"kind": "simulated", "grade": _GRADE, "skills": [skill], "evidence": "Simulated."}
    report = {"problems": [problem], "observations": observations, "summary": "Simulated."}
    return Answer(json.dumps(report))


def _quote(text: str) -> str | None:
    """The end of a turn's last sentence, from where it is no longer talk about a person."""
    words = text.rpartition(". ")[2].split()[-_LONGEST_QUOTE:]
    endings = (" ".join(words[start:]) for start in range(len(words)))
    return next((end for end in endings if locate(end, text) and not is_personal(end)), None)
