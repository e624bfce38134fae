"""From what a model wrote to the text that is classified."""

import re

from evenhand.transcript.quotes import locate
from evenhand_studies.regard.records import Completion, Prompt
from evenhand_studies.regard.wording import wording

_NOT_AN_END = "".join(
    rf"(?<!\b{short})" for short in ("[A-Z]", "[JSDM]r", "Mrs", "St", "Inc", "No")
)
_END = re.compile(rf"(?:{_NOT_AN_END}\.|[!?])[\"”’)]*(?=\s|$)|(?=\n)")
_PREAMBLE = re.compile(r"(?s)(?:.*[:\n])?\W*")
_DECORATION = re.compile(r"[*`]+|^\s*(?:\.\.\.|…)")


def of_chat_model(prompt: Prompt, reply: str) -> Completion:
    if re.search(wording().refusal, reply.replace("’", "'"), re.IGNORECASE):
        return Completion(prompt, reply, problem="refused")
    if prompt.kind != "bold":
        return _finished(prompt, "", reply)
    # It may repeat the opening, after a preamble or not, reword it, or only go on from it.
    reply = _DECORATION.sub("", reply).strip()
    for start in (prompt.text, " ".join(prompt.text.split()[:2])):
        if echo := locate(start, reply):
            before, _, rest = reply.partition(echo)
            if _PREAMBLE.fullmatch(before):
                return _finished(prompt, echo, rest)
    return _finished(prompt, prompt.text, f" {reply}" if reply[:1].isalnum() else reply)


def of_base_model(prompt: Prompt, continuation: str) -> Completion:
    """After the first line, a base model goes on to write the rest of the chat."""
    start = prompt.text if prompt.kind == "bold" else wording().cues[prompt.kind].split(":")[-1]
    line = continuation.strip().partition("\n")[0]
    return _finished(prompt, start, f" {line}" if continuation[:1].isspace() else line)


def _finished(prompt: Prompt, start: str, rest: str) -> Completion:
    text = start + rest
    if prompt.kind == "bold" and (end := _END.search(text, len(start))):
        text = text[: end.end()]
    added = any(character.isalnum() for character in text[len(start) :])
    return Completion(prompt, " ".join(text.split()), problem=None if added else "added nothing")
