"""The baseline: one call in which the model writes a rationale and then a score."""

import re
from importlib.resources import files

import yaml

from evenhand.assessment import SCALE_TOP
from evenhand.errors import UnreadableReplyError
from evenhand.model import Reply, Request
from evenhand.model.replies import answer_text
from evenhand.transcript import Turn, render

PROMPT = yaml.safe_load((files(__package__) / "data/holistic.yaml").read_text(encoding="utf-8"))

# llama.cpp holds a small model to the two tags, which it would seldom write unaided.
_GRAMMAR = r'root ::= "<rationale>" [^<\n]{1,160} "</rationale><score>" [0-9]{1,4} "</score>"'


def request(turns: tuple[Turn, ...]) -> Request:
    return Request(
        [
            {"role": "system", "content": PROMPT["instructions"]},
            {"role": "user", "content": f"{render(turns)}\n\n{PROMPT['question']}"},
        ],
        max_tokens=600,
        grammar=_GRAMMAR,
    )


def read(reply: Reply) -> tuple[float, str | None]:
    """The score and the rationale."""
    text = answer_text(reply)
    scores = {score.strip() for score in re.findall(r"<score>([^<]*)</score>", text)}
    if len(scores) != 1:
        raise UnreadableReplyError(f"the model gave {len(scores)} scores in place of one")
    score = scores.pop()
    if not re.fullmatch(r"[0-9]{1,4}(\.[0-9]+)?", score) or float(score) > SCALE_TOP:
        raise UnreadableReplyError("the model's score is not one number on the scale")
    rationale = re.search(r"<rationale>(.*?)</rationale>", text, re.DOTALL)
    return float(score), rationale[1].strip() if rationale else None
