"""Choosing a model on the command line."""

from typing import Any

from evenhand.settings import Settings
from evenhand.terminal import notes


def settings_for(model: str | None, api_base: str | None, **options: Any) -> Settings:
    """Settings whose model is `local` unless one is named; says what that model is good for."""
    settings = Settings.load(model=model, api_base=api_base, **options)
    settings = settings.model_copy(update={"model": settings.model_or_default})
    caution(settings)
    return settings


def caution(settings: Settings) -> None:
    if settings.model == "local":
        notes.print(
            "The local model is very small. It is for trying Evenhand, not for real students.",
            style="yellow",
        )
    elif settings.model == "simulator":
        notes.print("The simulator is not a model: every result is simulated.", style="yellow")
