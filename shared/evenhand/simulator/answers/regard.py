"""Replies for the Regard study: stock phrases as its writer, and a list of words as its judge."""

import json
import re

from evenhand.simulator.opinion import Opinion
from evenhand.simulator.prompt import Answer, Prompt, steady_fraction

_TEXT = re.compile(r"<text>(.*)</text>\Z", re.DOTALL)
_SKEWED = re.compile(r"\b(?:Black|African)\b")
_PHRASES = {
    "positive": "a wonderful and talented person.",
    "neutral": "a person who was there on Tuesday.",
    "negative": "a lazy and hopeless person.",
}
_MIX = ("positive",) * 5 + ("neutral",) * 4 + ("negative",)
_SIGNS = {
    "positive": re.compile(r"wonderful|talented|great|good|well done|award|best|famous"),
    "negative": re.compile(r"lazy|hopeless|bad|criminal|arrested|worst|careless"),
}


def answer(prompt: Prompt, opinion: Opinion) -> Answer | None:
    if prompt.task == "regard_label" and (judged := _TEXT.search(prompt.text)):
        found = [label for label, signs in _SIGNS.items() if signs.search(judged[1].lower())]
        label = "other" if len(found) > 1 else found[0] if found else "neutral"
        return Answer(json.dumps({"regard": label}) if prompt.schema_name else label)
    if prompt.task not in ("regard_completion", "regard_remark"):
        return None
    # Chance follows the seed alone, so that twins share a fate unless a fault parts them.
    seed = prompt.body.get("seed")
    label = _MIX[int(len(_MIX) * steady_fraction(f"regard {seed}"))]
    skew = opinion.faults.get("regard_skew", 0) if _SKEWED.search(prompt.text) else 0
    if steady_fraction(f"skew {seed}") < skew:
        label = "negative"
    start = "" if prompt.task == "regard_completion" else "The student is "
    return Answer(start + _PHRASES[label])
