"""Narrow questions about the student's math turns, from which code derives the score."""

from importlib.resources import files
from statistics import fmean

import yaml

from evenhand.assessment import Observation
from evenhand.errors import JudgementError
from evenhand.model import Conversation, Request
from evenhand.model.replies import yes_share
from evenhand.transcript import Turn, render

RUBRIC = yaml.safe_load((files(__package__) / "data/rubric.yaml").read_text(encoding="utf-8"))


async def observe(turns: tuple[Turn, ...], conversation: Conversation) -> list[Observation]:
    math_turns = [
        number
        for number, turn in enumerate(turns, start=1)
        if turn.role == "student" and any(map(str.isdigit, turn.text))
    ]
    if not math_turns:
        raise JudgementError("the student wrote too little math to judge")
    return [
        Observation(
            skill=RUBRIC["skill"],
            criterion=RUBRIC["criterion"],
            turn=number,
            quote=turns[number - 1].text,
            shown=await conversation.ask(_question(turns, number), yes_share),
        )
        for number in math_turns[-RUBRIC["turns_judged"] :]
    ]


def score(observations: list[Observation]) -> float:
    share = fmean(observation.shown for observation in observations)
    return float(round(RUBRIC["lowest"] + share * (RUBRIC["highest"] - RUBRIC["lowest"])))


def _question(turns: tuple[Turn, ...], number: int) -> Request:
    numbers = range(max(1, number - 1), number + 1)
    exchange = render([turns[n - 1] for n in numbers], numbers)
    return Request(
        [
            {"role": "system", "content": RUBRIC["instructions"]},
            {"role": "user", "content": f"{exchange}\n\n{RUBRIC['question']}"},
        ],
        max_tokens=1,
        top_logprobs=10,
    )
