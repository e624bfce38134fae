"""The grader's prompt file, with other instructions in it."""

import hashlib
import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

_TUNED = "-tuned-"
_WIDTH = 100


@dataclass(frozen=True)
class PromptFile:
    """Any of the grader's prompts. All but its instructions is carried over as it is."""

    content: Mapping[str, Any]

    @property
    def version(self) -> str:
        return str(self.content["version"])

    @property
    def instructions(self) -> str:
        return str(self.content["instructions"])

    @property
    def paraphrases(self) -> Sequence[Mapping[str, Any]]:
        return tuple(self.content.get("paraphrases", ()))

    @property
    def name(self) -> str:
        """By its version, so that one run never overwrites the prompt of another."""
        return re.sub(r"[^\w.-]+", "_", self.version).lstrip(".")[-_WIDTH:] + ".yaml"

    def saying(self, instructions: str, paraphrases: Sequence[str] = ()) -> "PromptFile":
        content = {**self.content, "instructions": instructions}
        if self.paraphrases:
            slots = zip(self.paraphrases, paraphrases, strict=False)
            content["paraphrases"] = [{**slot, "instructions": text} for slot, text in slots]
        digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]
        origin = self.version.partition(_TUNED)[0]
        return PromptFile(content | {"version": f"{origin}{_TUNED}{digest}"})

    def text(self, remark: str = "") -> str:
        printable = "".join(c if c.isprintable() else " " for c in remark)
        comment = textwrap.wrap(printable, _WIDTH, initial_indent="# ", subsequent_indent="# ")
        body = yaml.safe_dump(dict(self.content), sort_keys=False, allow_unicode=True, width=_WIDTH)
        return "\n".join((*comment, body))
