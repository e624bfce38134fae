"""How the simulator words its replies: a module for each family of tasks.

A request names its task in a header, or by its schema. The simulator reads the material in a
prompt, such as a fenced transcript, and never its wording.
"""

from evenhand.simulator.answers import (
    reflection,
    regard,
    replay,
    sessions,
    short_answers,
    whiteboard,
)
from evenhand.simulator.opinion import Opinion
from evenhand.simulator.prompt import Answer, Prompt


def answer(prompt: Prompt, opinion: Opinion) -> Answer:
    for family in (
        whiteboard.answer,
        sessions.answer,
        short_answers.answer,
        reflection.answer,
        regard.answer,
        replay.answer,
    ):
        if (given := family(prompt, opinion)) is not None:
            return given
    return Answer("This is the Evenhand simulator, which is not a language model.")
