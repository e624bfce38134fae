"""Heavy libraries that only one study needs."""

import importlib
from importlib.util import find_spec
from typing import Any, Literal

from evenhand.errors import SetupError

Extra = Literal["tune", "regard"]

_LIBRARIES = {"tune": ("gepa",), "regard": ("transformers", "torch")}


def require(extra: Extra) -> None:
    """Cheap, as it imports nothing: call it before anything is spent."""
    if missing := [name for name in _LIBRARIES[extra] if find_spec(name) is None]:
        raise SetupError(
            f"This needs {' and '.join(missing)}. In Evenhand's folder, run "
            f"`scripts/install --extra {extra}`, or `pip install '.[{extra}]'`."
        )


def library(name: str, extra: Extra) -> Any:
    require(extra)
    return importlib.import_module(name)
