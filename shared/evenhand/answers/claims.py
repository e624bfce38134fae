"""Splitting a reference answer, or a guide's top level, into claims that can be judged alone."""

import re

from evenhand.answers.reading import sentences
from evenhand.transcript.wording import essentials, without_asides

_DOING = (
    r"(?:(?:also|correctly|then) )*"
    r"(?:names|gives|identifies|lists|states|explains|describes|mentions|includes|provides|says"
    r"|shows|notes|compares|predicts|calculates|defines|uses)\b"
)
_OPENING = re.compile(r"^(?:(?:the|a) )?(?:student(?:'s)? ?|answer |response )+", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•]|\(?\d\)|\(?[a-e]\))\s+")
_COARSE = re.compile(rf";\s+|,?\s+AND\s+|(?:,? and|,) (?={_DOING})")
_FINE = re.compile(r",? (?:and|but|so|because|while|whereas|therefore) |, ")
_EDGES = " ,;:."
_FEWEST_TERMS = 2


def claims_of(text: str) -> list[str]:
    """A claim for each sentence, or each thing that an answer is said to do."""
    lines = (_BULLET.sub("", sentence) for sentence in _outside_asides(sentences(text), " "))
    parts = [part for line in lines for part in _outside_asides(_COARSE.split(line), "; ")]
    return _joined([_OPENING.sub("", part).strip(_EDGES) for part in parts], _FEWEST_TERMS)


def finer(claims: list[str]) -> list[str]:
    """The same claims, split again at their commas and conjunctions."""
    return [
        part
        for claim in claims
        for part in _joined(_outside_asides(_FINE.split(claim), ", "), fewest_terms=1)
    ]


def at_most(claims: list[str], most: int) -> list[str]:
    """Neighbours are joined, the shortest first."""
    claims = list(claims)
    while len(claims) > most:
        place = min(range(len(claims) - 1), key=lambda n: len(claims[n] + claims[n + 1]))
        claims[place : place + 2] = [f"{claims[place]}. {claims[place + 1]}"]
    return claims


def _outside_asides(parts: list[str], joint: str) -> list[str]:
    """Mends the splits that fell inside brackets."""
    mended: list[str] = []
    for part in parts:
        if mended and sum(map(mended[-1].count, "([")) > sum(map(mended[-1].count, ")]")):
            mended[-1] += joint + part
        else:
            mended.append(part)
    return mended


def _joined(parts: list[str], fewest_terms: int) -> list[str]:
    """A part too slight to judge alone ("Yes", or all in brackets) stays with its neighbour."""

    def is_slight(part: str) -> bool:
        return len(essentials(without_asides(part))) < fewest_terms

    claims: list[str] = []
    for part in filter(None, map(str.strip, parts)):
        if claims and (is_slight(claims[-1]) or is_slight(part)):
            claims[-1] += f". {part}"
        else:
            claims.append(part)
    return claims
