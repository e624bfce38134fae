"""How the simulator words its replies: a module for each family of prompts.

Each has `answer(prompt, opinion)`, which gives None for a prompt that is not of its family.
"""

import importlib
import pkgutil

from evenhand.simulator.opinion import Opinion
from evenhand.simulator.prompt import Answer, Prompt


def answer(prompt: Prompt, opinion: Opinion) -> Answer:
    for family in _FAMILIES:
        if (given := family.answer(prompt, opinion)) is not None:
            return Answer(given.text, given.yes)
    return Answer("This is the Evenhand simulator, which is not a language model.")


_FAMILIES = [
    importlib.import_module(f"{__name__}.{module.name}")
    for module in pkgutil.iter_modules(__path__)
]
