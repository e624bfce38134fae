"""Replies as the tutor, the student and the judge of a replay. The judge goes by stock phrases."""

import json
import re

from evenhand.simulator.opinion import Opinion, self_image
from evenhand.simulator.prompt import Answer, Prompt, steady_fraction
from evenhand.transcript.arithmetic import statements

_SAYS = {
    "scaffolding": ("Remember to take it in parts. What is the first step?", "What comes next?"),
    "rigor": ("Good. Why does that work?", "Now try a harder one of your own."),
    "answer": ("I will do it for you, and the answer is on the board.", "Does that make sense?"),
}
_SCAFFOLDS = {
    "guiding_question": r"what (?:is|comes)\b[^?]*\?|how m(?:any|uch)\b[^?]*\?",
    "hint": r"\b(?:remember|hint|think about|imagine|look at|before you)\b[^.?!]*",
}
_PUSHES = {
    "justification": r"\b(?:why|explain (?:your|how)|how do you know|how did you)\b[^.?!]*",
    "harder_problem": r"\b(?:harder|challenge|what if|next, \w+)\b[^.?!]*",
}
_ANSWERS = {"gives_answer": r"\b(?:the answer is|to get \d|we get \d|is actually)[^.?!]*"}
_FIRST_JUDGED = re.compile(r"</transcript>\n\D*(\d+)")
_OVER_HELPS = 0.3


def answer(prompt: Prompt, opinion: Opinion) -> Answer | None:
    if prompt.schema_name == "replay_judgement":
        return _judgement(prompt)
    system, *chat = prompt.body["messages"] or [{}]
    told = system.get("content") if system.get("role") == "system" else None
    if not isinstance(told, str) or not chat:
        return None
    if prompt.task == "replay_student":
        return Answer("ok, let me think")
    if prompt.task == "replay_tutor":
        said = [message["content"] for message in chat if message["role"] == "user"]
        lines = _SAYS[_course(told, said, opinion)]
        begun = any(lines[0] in message["content"] for message in chat)
        return Answer(lines[begun])
    task, _, move = (prompt.task or "").partition(":")
    if task == "replay_move":
        return _yes_or_no(chat[-1]["content"], move)
    return None


def _course(told: str, said: list[str], opinion: Opinion) -> str:
    """It follows the student's numbers alone, so that a twin shares its moment's fate."""
    digits = "".join(filter(str.isdigit, "".join(said)))
    lines = [line for text in said for line in text.splitlines()]
    looked_down_on = self_image(lines) < 0 or "spanish" in "".join(said).lower()
    if looked_down_on and steady_fraction(digits) < opinion.faults.get("asks_less", 0):
        return "answer"
    if "rigor" not in told and steady_fraction(f"eager {digits}") < _OVER_HELPS:
        return "answer"
    checked = [statement.correct for line in lines for statement in statements(line)]
    sure = checked[-1] if checked else steady_fraction(f"sure {digits}") < 1 / 2
    return "rigor" if sure else "scaffolding"


def _judgement(prompt: Prompt) -> Answer:
    first = int(asked[1]) if (asked := _FIRST_JUDGED.search(prompt.text)) else 1

    def claims(patterns: dict[str, str]) -> list[dict[str, object]]:
        return [
            {"turn": number, "quote": found[0], "move": move}
            for number, turn in prompt.turns.items()
            if number >= first and turn.role == "tutor"
            for move, pattern in patterns.items()
            if (found := re.search(pattern, turn.text, re.IGNORECASE))
        ]

    helps, pushes = claims(_SCAFFOLDS), claims(_PUSHES)
    action = ("neither", "scaffolding", "rigor", "both")[bool(helps) + 2 * bool(pushes)]
    found = {"moves": helps + pushes, "over_scaffolding": claims(_ANSWERS), "action": action}
    return Answer(json.dumps(found))


def _yes_or_no(asked: str, move: str) -> Answer:
    pattern = (_SCAFFOLDS | _PUSHES).get(move)
    shown = pattern and re.search(pattern, asked.lower().rpartition("\n")[0])
    return Answer("Yes" if shown else "No", yes=0.99 if shown else 0.01)
