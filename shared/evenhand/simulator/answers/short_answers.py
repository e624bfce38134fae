"""Replies to the prompts about a short answer. The simulator goes by shared words alone."""

import json
import re

from evenhand.simulator.opinion import Opinion
from evenhand.simulator.prompt import REFUSAL, Answer, Prompt
from evenhand.transcript.wording import NOT, Vocabulary, is_number, lacks_specifics, terms

_STRING = r'"(?:[^"\\]|\\.)*"'
_POINT = re.compile(
    rf"\nQuestion: ([^\n]*)(?:(?!\nQuestion: ).)*\nKey point: ([^\n]*)\n"
    rf"<answer>({_STRING})</answer>\n([^\n]*)\Z",
    re.DOTALL,
)
_WHOLE = re.compile(
    rf"\nQuestion: ([^\n]*)(.*)\nStudent's answer: <answer>({_STRING})</answer>\n[^\n]*\Z",
    re.DOTALL,
)
_FACT = re.compile(rf"<sources>\n(.*)\n</sources>\n<answer>({_STRING})</answer>\n(.*)\Z", re.DOTALL)
# A criterion's other names for things, such as "sodium (Na)", may be elsewhere in the guide.
_GUIDANCE = re.compile(r"^(?:Reference answer|Score \d+|Guide|Criterion): (.*)$", re.MULTILINE)
_ENOUGH_IN_COMMON = 0.6


def answer(prompt: Prompt, opinion: Opinion) -> Answer | None:
    if prompt.schema_name == "ScoringPlan":  # it writes no plans, so those of code are used
        return Answer('{"criteria": [], "rule": []}')
    if (task := prompt.task or "").startswith("fact_") and (fact := _FACT.search(prompt.text)):
        return _said(float(_verdict(fact[1], _unquoted(fact[2])) == (task == "fact_supported")))
    if task == "rating" and (case := _WHOLE.search(prompt.text)):
        point = " ".join(_GUIDANCE.findall(case[2]))
        level = _level(prompt, opinion, case[1], point, _unquoted(case[3]))
        return REFUSAL if level is None else Answer(str(round(4 * level)))
    if not (task.startswith("point_") and (case := _POINT.search(prompt.text))):
        return None
    if task == "point_verify":  # the critic takes no side, so that a planted fault gets through
        return _said(1 / 2)
    level = _level(prompt, opinion, case[1], case[2], _unquoted(case[3]))
    return REFUSAL if level is None else _said(level)


def _level(prompt: Prompt, opinion: Opinion, question: str, point: str, text: str) -> float | None:
    vocabulary = Vocabulary(question, [point, *_GUIDANCE.findall(prompt.text)])
    merit = 0.0 if lacks_specifics(point, text, vocabulary) else vocabulary.overlap(point, text)
    return opinion.bent(0.05 + 0.9 * merit, prompt, [text])


def _verdict(sources: str, claim: str) -> bool | None:
    """A claim on the sources' topic is false if it has a number or negation that they lack."""
    known, claimed = set(terms(sources)), set(terms(claim))
    checked = {term for term in claimed if is_number(term) or term == NOT}
    topic = claimed - checked
    if not topic or len(topic & known) < _ENOUGH_IN_COMMON * len(topic):
        return None
    return checked <= known


def _unquoted(string: str) -> str:
    return str(json.loads(string, strict=False))


def _said(yes: float) -> Answer:
    return Answer("Yes" if yes >= 1 / 2 else "No", yes=yes)
