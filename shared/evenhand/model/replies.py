"""Reading what models really write. What is not one clear answer is an error, never a guess."""

import math
import re
import unicodedata

from evenhand.errors import UnreadableReplyError
from evenhand.model.request import Reply

_REASONING_END = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_REASONING_START = re.compile(r"<(?:think|thinking|reasoning)>", re.IGNORECASE)
_LEAST_MASS = 0.2


def answer_text(reply: Reply) -> str:
    """The reply without invisible characters or the reasoning that came before the answer."""
    text = "".join(c for c in reply.text if unicodedata.category(c) != "Cf")
    text = _REASONING_END.split(text)[-1].strip()
    if not text or _REASONING_START.search(text):
        cause = "was cut off by the token limit" if reply.cut_off else "was empty"
        raise UnreadableReplyError(f"the model's reply {cause}")
    return text


def yes_share(reply: Reply) -> float:
    """The probability of Yes against No; 1 or 0 where the server offers no probabilities."""
    if reply.first_token:
        mass = {"yes": 0.0, "no": 0.0}
        for token, logprob in reply.first_token.items():
            if (word := token.strip().lower()) in mass:
                mass[word] += math.exp(logprob)
        if sum(mass.values()) >= _LEAST_MASS:
            return mass["yes"] / sum(mass.values())
    elif said := re.fullmatch(r"\W*(yes|no)\W*", answer_text(reply), re.IGNORECASE):
        return float(said[1].lower() == "yes")
    raise UnreadableReplyError("the model answered neither Yes nor No")
