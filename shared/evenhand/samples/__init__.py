"""Sample sessions. They are made up: no real student wrote a word of them."""

from importlib.resources import files
from typing import Any

import yaml


def sessions() -> list[dict[str, Any]]:
    """`session.ended` events, as a platform would send them."""
    text = (files(__name__) / "sessions.yaml").read_text(encoding="utf-8")
    return [{"type": "session.ended", **session} for session in yaml.safe_load(text)]
