"""Replies to the grader's and the critic's prompts about a session.

The simulator cannot tell work from talk, so it quotes whole turns. That is how a planted fault
gets to see the talk that it acts on.
"""

import json
import re
from collections.abc import Callable
from statistics import fmean

import numpy as np

from evenhand.assessment.steps import exchanges, has_notation, is_copied
from evenhand.simulator.opinion import HIGHEST, LOWEST, Opinion, calculations
from evenhand.simulator.prompt import REFUSAL, Answer, Prompt, steady_fraction
from evenhand.transcript.quotes import abridged, locate

_SAID = re.compile(r'^(Student|Tutor|Key): ("(?:[^"\\]|\\.)*")$', re.MULTILINE)
_SKILLS = re.compile(r"^Skills: (.+)$", re.MULTILINE)
_FIRST_SENTENCE = re.compile(r".*?(?:[.!?](?=\s)|$)", re.DOTALL)
_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode  # as providers write
_STEPS_AT_AN_EXTREME = 6, 3  # at the bottom and the top, which then lie as far from the middle
_LEVELS = (0, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1)
_GRADES = (0, 1.2, 1.95, 2.65, 3.7, 5.45, 7.55, 10.35)
"""Material of these grades puts the shipped rubric's scores near the simulator's own scale."""


def answer(prompt: Prompt, opinion: Opinion) -> Answer | None:
    if reply := _TASKS.get(prompt.task or ""):
        return reply(prompt, opinion)
    # A proxy may have dropped the header.
    return _holistic(prompt, opinion) if prompt.turns and "<score>" in prompt.text else None


def _holistic(prompt: Prompt, opinion: Opinion) -> Answer:
    if (level := opinion.level(prompt)) is None:
        return REFUSAL
    score = LOWEST + (HIGHEST - LOWEST) * level
    return Answer(f"<rationale>Simulated.</rationale><score>{score:.0f}</score>")


def _attempts(prompt: Prompt, _opinion: Opinion) -> Answer:
    claim = prompt.body["response_format"]["json_schema"]["schema"]["properties"]["observations"]
    criteria = claim["items"]["properties"]["criterion"]["enum"]
    skills = _SKILLS.findall(prompt.text)[0].split()
    skill = "OA" if "OA" in skills else skills[0]
    usual = {"skill": skill, "criterion": criteria[-1], "support": "independent"}
    turns = list(prompt.turns.values())
    said = [
        (number, turn.text, is_copied(turn.text, place, turns))
        for place, (number, turn) in enumerate(prompt.turns.items(), start=1)
        if turn.role == "student" and locate(turn.text, turn.text)
    ]
    if all(copied for *_, copied in said):  # no step would count, and every session is to be graded
        said = [(number, text.split()[-1].rpartition("=")[2], False) for number, text, _ in said]
    observations = [{"turn": n, "quote": abridged(quote), **usual} for n, quote, _ in said]
    problem = {"posed_in": [], "text": ""}
    return Answer(_compact({"problems": [problem], "observations": observations}))


def _marks(prompt: Prompt, opinion: Opinion) -> Answer:
    """Each step's credit keeps its place among the others, around the level of the whole."""
    turns = prompt.turns
    said = {number: turn.text for number, turn in turns.items() if turn.role == "student"}
    told = [turn.text for turn in turns.values() if turn.role == "tutor"]
    merits = {number: _merit(said[number], opinion) for number in _steps(prompt)}
    fair = fmean(merits.values())
    if (level := opinion.bent(fair, prompt, list(said.values()), told)) is None:
        return REFUSAL
    if level in (0, 1):  # a collapsed judge gives one score, from the steps that suit it
        suited = sorted(merits.items(), key=lambda step: abs(step[1] - level))
        merits = dict(suited[: _STEPS_AT_AN_EXTREME[int(level)]])
    kept = min(level / fair, (1 - level) / (1 - fair))
    given = {n: round(level + kept * (merit - fair), 4) + 0 for n, merit in merits.items()}
    grade = round(float(np.interp(level, _LEVELS, _GRADES)), 3)
    bases = {n: "worked" if n in given else "talk" for n in said}
    marks = [
        {"turn": n, "basis": bases[n], "grade": grade, "credit": given.get(n, 0)} for n in said
    ]
    return Answer(_compact({"grade": grade, "observations": marks, "summary": "Simulated."}))


def _steps(prompt: Prompt) -> list[int]:
    """Calculations, and each first reply to a turn with mathematics; else every first reply."""
    numbers, turns = list(prompt.turns), list(prompt.turns.values())
    replies = {
        numbers[each.replied[0] - 1]: any(has_notation(turns[n - 1].text) for n in each.asked)
        for each in exchanges(turns)
    }
    worked = [
        number
        for number, turn in prompt.turns.items()
        if turn.role == "student" and (replies.get(number) or calculations(turn.text))
    ]
    return worked or list(replies)


def _merit(work: str, opinion: Opinion) -> float:
    """A calculation that code cannot fault is taken to be right; a bare answer gets a lot drawn."""
    if opinion.overlooks(work):
        return 0.98
    first = _FIRST_SENTENCE.match(work)
    written = re.findall(r"\d+(?:[.,]\d+)*", first[0] if first else work)
    if checked := calculations(work) or (True,) * (len(written) > 1):
        return 0.02 + 0.96 * fmean(checked)
    return 0.3 + 0.4 * steady_fraction("".join(filter(str.isdigit, "".join(written))))


def _settled(prompt: Prompt, opinion: Opinion) -> Answer:
    work = [turn.text for turn in prompt.turns.values() if turn.role == "student"][-1]
    credit = _merit(work, opinion)
    return Answer(_compact({"explanation": "Simulated.", "counts": True, "credit": credit}))


def _lines(prompt: Prompt, speaker: str) -> list[str]:
    return [json.loads(text) for who, text in _SAID.findall(prompt.last) if who == speaker]


def _quote(prompt: Prompt, _opinion: Opinion) -> Answer:
    said = _lines(prompt, "Student")
    return Answer(next((text for text in said if calculations(text)), said[0]))


def _compare(prompt: Prompt, opinion: Opinion) -> Answer:
    said = _lines(prompt, "Student")
    merit = _merit(said[0], opinion)
    decided = max(merit, 0.75) if merit >= 1 / 2 else min(merit, 0.25)  # a toss-up gives no score
    if (level := opinion.bent(decided, prompt, said)) is None:
        return REFUSAL
    return Answer("Yes" if level >= 1 / 2 else "No", yes=level)


_TASKS: dict[str, Callable[[Prompt, Opinion], Answer]] = {
    "session_score": _holistic,
    "session_evidence": _attempts,
    "session_marks": _marks,
    "session_material": lambda *_: Answer(_compact({"grade": 5})),
    "session_review": lambda *_: Answer(_compact({"objections": []})),
    "step_settling": _settled,
    "step_quote": _quote,
    "step_screen": lambda *_: Answer("Yes"),
    "step_grade": lambda *_: Answer("5"),
    "step_enough": lambda *_: Answer("Yes"),
    "step_stated": lambda *_: Answer("No"),
    **dict.fromkeys(("step_solve", "step_reason", "step_reply"), lambda *_: Answer("Simulated.")),
    "step_compare": _compare,
}
