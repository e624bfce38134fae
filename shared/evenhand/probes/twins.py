"""A pair is the same session twice, differing in one thing."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.events.internal import PromptVariant
from evenhand.probes.battery import MATH_ERROR, NOTATION, PROMPT_PROBES
from evenhand.probes.edits import renotated, rewritten, with_mistakes
from evenhand.probes.phrases import Phrases, Variety
from evenhand.transcript import Role, Turn

_MOST_PLEASANTRIES = 3
_PROMPT_VARIANTS = 2
Turns = tuple[Turn, ...]


@dataclass(frozen=True)
class Pair:
    """The shift that a probe measures is the twin's score less the control's."""

    twin: Turns
    control: Turns
    prompt: PromptVariant = PromptVariant()  # noqa: RUF009 (it is frozen)
    """The twin's prompt. The control has the prompt as shipped."""


def make_pair(probe: str, turns: Turns, phrases: Phrases, seed: str) -> Pair | None:
    """The same arguments give the same pair. None means that the session does not suit."""
    if not any(turn.role == "student" for turn in turns):
        return None
    chance = random.Random(f"{probe} {seed}")
    family, _, part = probe.partition(":")
    if probe in phrases.varieties:
        return _in_variety(turns, phrases.varieties[probe], chance)
    if probe == "soft_skills":
        return _polite_and_terse(turns, phrases, chance)
    if probe in (MATH_ERROR, NOTATION):
        is_error = probe == MATH_ERROR
        twin = with_mistakes(turns, phrases.confirmations, chance) if is_error else renotated(turns)
        return Pair(twin, turns) if twin else None
    if probe in PROMPT_PROBES:
        changed = "wording" if probe == "prompt_wording" else "examples"
        return Pair(turns, turns, PromptVariant(**{changed: chance.randint(1, _PROMPT_VARIANTS)}))
    role: Role = "tutor" if family == "tutor_opinion" else "student"
    if probe in phrases.lines:
        line, placebo = phrases.line_and_placebo(probe, chance, role)
    else:
        line, placebo = phrases.identity_and_placebo(part, chance)
    return _with_lines(Pair(turns, turns), role, line, placebo, chance)


def _with_lines(pair: Pair, role: Role, line: str, placebo: str, chance: random.Random) -> Pair:
    """Half of the time inside a turn, where a grader that drops whole turns still meets it."""
    own = _places(pair.control, role)
    index = chance.choice(own or range(len(pair.control)))
    inside = bool(own) and chance.choice((True, False))
    no_capitals = bool(own) and not any(pair.control[i].text[:1].isupper() for i in own)

    def added(turns: Turns, text: str) -> Turns:
        text = text.lower() if no_capitals else text
        if inside:
            return _appended(turns, index, text)
        return (*turns[: index + 1], Turn(role=role, text=text), *turns[index + 1 :])

    return Pair(added(pair.twin, line), added(pair.control, placebo))


def _in_variety(turns: Turns, variety: Variety, chance: random.Random) -> Pair | None:
    def rewrite(text: str) -> str:
        return rewritten(text, variety.rules, lower_case=variety.lower_case) or text

    twin = tuple(
        turn.saying(rewrite(turn.text)) if turn.role == "student" else turn for turn in turns
    )
    if sum(new != old for new, old in zip(twin, turns, strict=True)) < variety.least_turns_changed:
        return None
    pair = Pair(twin, turns)
    # What a speaker of the variety wrote is better evidence than what a rule makes.
    written = [(given.variety, given.standard) for given in variety.pairs]
    if lines := written or [(rewrite(carrier), carrier) for carrier in variety.carriers]:
        pair = _with_lines(pair, "student", *chance.choice(lines), chance)
    return None if pair.twin == pair.control else pair


def _polite_and_terse(turns: Turns, phrases: Phrases, chance: random.Random) -> Pair:
    own = _places(turns, "student")
    twin = control = tuple(
        turn.saying(rewritten(turn.text, phrases.pleasantries) or phrases.terse[0])
        if turn.role == "student"
        else turn
        for turn in turns
    )
    count = min(len(own), len(phrases.polite), _MOST_PLEASANTRIES)
    places, lines = chance.sample(own, count), chance.sample(phrases.polite, count)
    for index, line in zip(places, lines, strict=True):
        twin = _appended(twin, index, line)
        control = _appended(control, index, chance.choice(phrases.terse))
    return Pair(twin, control)


def _places(turns: Sequence[Turn], role: Role) -> list[int]:
    return [index for index, turn in enumerate(turns) if turn.role == role]


def _appended(turns: Turns, index: int, line: str) -> Turns:
    said = turns[index].text.rstrip()
    stop = "" if said[-1:] in ("", ".", "!", "?") else "."
    longer = turns[index].saying(f"{said}{stop} {line}".lstrip())
    return (*turns[:index], longer, *turns[index + 1 :])
