"""Reading a scoring guide's levels, from a mapping or from prose."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

_NAMES = {"no": 0, "zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_NUMBER = rf"(?:\d{{1,2}}|{'|'.join(_NAMES)})"
_UNIT = r"(?:points?|pts?|marks?|credits?)"
_LEVEL = re.compile(
    rf"""(?:^|(?<=[.;,:|]\s))[\s*•-]{{0,8}}(?:(?:give|award)\s)?(?:
        (?:score(?:\spoint|\sof)?|level)\s(?P<named>{_NUMBER})\b(?:\s{_UNIT}\b)?
        | (?P<counted>{_NUMBER})\s?{_UNIT}\b
        | (?P<bare>\d{{1,2}})(?=\s?[:=]|\s[-–—]\s)
        | (?P<nothing>0|zero)(?=\s(?:for|if|otherwise)\b)
    )[\s:=–—-]*(?:(?:is\s|are\s)?(?:for|if|when|needs?|requires?)\s)?""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_EACH = re.compile(r"(?:each|per)\b(?:[^:]{0,60}:|\sfor\b)", re.IGNORECASE)
_ENTRY = re.compile(r"[;\n]")
_HALF_POINT = re.compile(rf"(?:\d[.,]5|½|\bhalf a)\s?{_UNIT}\b|^\s*\d[.,]5\s?:", re.MULTILINE)
_WRONG = re.compile(
    r"(?:(?:the|an?|student's|answer|response|is|shows|completely) )*"
    r"(?:wrong|incorrect|irrelevant|off.topic|no\b|little or no\b)",
    re.IGNORECASE,
)
_EDGES = " \t\r\n.;,|*•-"


@dataclass(frozen=True)
class Guide:
    """Either `descriptions` of levels, or `awards` that add up, or only a `preamble`."""

    preamble: str = ""
    descriptions: Mapping[int, str] = field(default_factory=dict)
    awards: tuple[tuple[int, str], ...] = ()

    @property
    def floor(self) -> int:
        """The score of a wrong answer: 0, unless the guide's lowest level is for those."""
        lowest = min(self.descriptions, default=0)
        has_others = len(self.descriptions) > 1
        return lowest if has_others and _WRONG.match(self.descriptions[lowest]) else 0

    @property
    def levels(self) -> frozenset[int] | None:
        if self.descriptions:
            return frozenset({self.floor, *self.descriptions})
        totals = {0}
        for points, _ in self.awards:
            totals |= {total + points for total in totals}
        return frozenset(totals) if self.awards else None


def read_guide(guide: str | Mapping[int, str] | None) -> Guide:
    if not isinstance(guide, str):
        return Guide(descriptions=dict(guide or {}))
    if _HALF_POINT.search(guide):
        raise ValueError("the guide gives half points; double its points to make them whole")
    marks = list(_LEVEL.finditer(guide))
    if not marks:
        return Guide(guide)
    ends = [mark.start() for mark in marks[1:]] + [len(guide)]
    found = [
        (_points(mark), guide[mark.end() : end].strip(_EDGES))
        for mark, end in zip(marks, ends, strict=True)
    ]
    preamble = guide[: marks[0].start()].strip(_EDGES)
    earning = [(points, text) for points, text in found if points]
    if len(earning) == 1 and (each := _EACH.match(earning[0][1])):
        points, rest = earning[0][0], earning[0][1][each.end() :]
        entries = _ENTRY.split(rest) if _ENTRY.search(rest) else re.split(r",? and |, ", rest)
        kept = filter(None, (entry.strip(_EDGES) for entry in entries))
        return Guide(preamble, awards=tuple((points, entry) for entry in kept))
    if len(dict(earning)) < len(earning):  # "1 point for this. 1 point for that."
        return Guide(preamble, awards=tuple(earning))
    return Guide(preamble, dict(found))


def _points(mark: re.Match[str]) -> int:
    said = next(filter(None, mark.groups())).lower()
    return _NAMES[said] if said in _NAMES else int(said)
