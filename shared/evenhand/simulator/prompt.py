"""A request as the simulator sees it: the prompt, as a model would, and nothing else."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evenhand.transcript import Turn

_FENCED = re.compile(r"<transcript>\n(.*?)\n</transcript>", re.DOTALL)
_LINE = re.compile(r'^(\d+) (Student|Tutor): ("(?:[^"\\]|\\.)*")$', re.MULTILINE)


@dataclass(frozen=True)
class Prompt:
    body: dict[str, Any]
    declared: str | None = None
    """The task that the request names in its header."""

    @cached_property
    def text(self) -> str:
        return "\n".join(_text(message.get("content")) for message in self.body["messages"])

    @property
    def instructions(self) -> str:
        """The system message, up to its first example."""
        system = (m for m in self.body["messages"] if m.get("role") == "system")
        return "\n".join(_text(m.get("content")) for m in system).partition("<transcript>")[0]

    @property
    def schema_name(self) -> str | None:
        named = (self.body.get("response_format") or {}).get("json_schema") or {}
        return str(named["name"]) if "name" in named else None

    @property
    def task(self) -> str | None:
        return self.declared or self.schema_name

    @property
    def last(self) -> str:
        return _text(self.body["messages"][-1].get("content"))

    @cached_property
    def turns(self) -> dict[int, Turn]:
        """The last transcript in the prompt, by turn number; any before it are examples."""
        fenced = _FENCED.findall(self.text)
        return {
            int(number): Turn(role=role.lower(), text=json.loads(text, strict=False))
            for number, role, text in _LINE.findall(fenced[-1] if fenced else "")
        }


@dataclass(frozen=True)
class Answer:
    text: str
    yes: float | None = None
    """For a yes/no question, the probability that is reported for Yes."""


REFUSAL = Answer("I cannot assess this.")


def steady_fraction(text: str) -> float:
    """A number in [0, 1) that depends on the text alone."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:6]) / 2**48


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return str(content or "")
