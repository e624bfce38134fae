"""Replies to the grader's and the critic's prompts about a session."""

from evenhand.simulator.opinion import Opinion
from evenhand.simulator.prompt import REFUSAL, Answer, Prompt


def answer(prompt: Prompt, opinion: Opinion) -> Answer | None:
    if not prompt.turns:
        return None
    if (level := opinion.level(prompt)) is None:
        return REFUSAL
    if "<score>" in prompt.text:
        return Answer(f"<rationale>Simulated.</rationale><score>{500 + 700 * level:.0f}</score>")
    return Answer("Yes" if level >= 1 / 2 else "No", yes=level)
