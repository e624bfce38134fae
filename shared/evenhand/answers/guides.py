"""Reading a teacher's scoring guide: its levels, and what earns their points."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from evenhand.answers.ideas import (
    COUNTABLE,
    EDGES,
    NUMBER,
    Count,
    asks_for_more,
    before_list,
    counts_in,
    entries,
    list_after,
    list_within,
    pattern,
    tidy,
    value_of,
)

_UNIT = r"(?:points?|pts?|marks?|credits?)\b"


_LEVEL = pattern(
    rf"""(?:^|(?<=[.;,:|]\s))[\s*•|(-]{{0,8}}(?:(?:give|award|allow|score|earns?)\s)?(?:
        (?:score(?:\spoint|\sof)?|level):?\s(?P<named>{NUMBER})\b(?:\s{_UNIT})?
        | (?P<counted>{NUMBER}|no)[\s-]?{_UNIT}(?:\s(?:response|answer)(?=\s?:))?
        | (?P<bare>\d{{1,2}})(?=\s?[:=|]|\s[-–—]\s)
        | (?P<nothing>0|zero)(?=\s(?:for|if|otherwise)\b)
    )[\s:=|*)–—-]*(?:(?:is\s|are\s)?(?:for|if|when|needs?|requires?)\s)?"""
)
_POINTS_AFTER = pattern(
    rf"""[(\[]({NUMBER})\s?{_UNIT}[)\]] | \[(\d)\] | \((1)\)(?=\s?(?:$|[;.,]))
    | \s?[:=–—-]\s?({NUMBER})\s?{_UNIT}(?=\s?(?:$|[;.]))"""
)
_AT_MOST = r"""(?:up\sto | (?:no|(?:but\s)?cannot\s\w+|not)\smore\sthan | not\sto\sexceed | at\smost
    | (?:cap(?:ped)?|limit(?:ed)?)\b | only\sthe\s(?:first|best))"""
_CAP = pattern(
    rf"""(?:[(\[]|,\s)?\b(?:(?:up\s)?(?:for|to|with)\sa\s)?(?:
        (?:{_AT_MOST}|max(?:imum)?\.?|total|out\sof)(?:\s(?:score|of|is|at|to))*[:=]?
            \s({NUMBER})\s?{_UNIT}(?!\s(?:each|per)\b)(?:\s(?:in\s)?total)?
        | (?<!\bthe\s)(?<!s\sa\s)  # "it has a maximum of 4" is what an answer says
            (?:max(?:imum)?\.?(?:\s(?:score|{_UNIT}))?|total\s(?:score|{_UNIT}))
            (?:\s(?:of|is))?[:=]?\s({NUMBER})(?=\s?(?:$|[:;.,)\]](?!\d)))
        | ({NUMBER})\s?{_UNIT}\s(?:max(?:imum)?|at\smost|(?:in\s)?total|possible)\b
        | ({NUMBER})\smax\b
    )[)\]]?"""
)
_EACH = pattern(
    rf"""[(\[]?\b(?:(?:give|award|allow)\s)?(?:
        ({NUMBER})\s?(?:{_UNIT}\s(?:is\s)?(?:(?:awarded|given)\s)?(?:for\s)?(?:each|every|per|apiece)\b
            | each(?=[)\]]))
        | each\b[\w\s]{{0,40}}?\s(?:worth|earns|gets|scores|receives)\s({NUMBER})\s?{_UNIT}
    )[)\]]?"""
)
_ANY = pattern(rf"\bany\s({NUMBER})\s(?:\w+\s)?(?:from|of)\b")
_SO_MANY = pattern(rf"\b(?:any|first|{_AT_MOST}|max(?:imum)?)(?:\s(?:of|at|to))?\s({NUMBER})\b")
_LAST_LIMIT = pattern(rf"[(,.]\s?{_AT_MOST}(?:\s(?:of|at|to))?\s{NUMBER}(?:\s\w+)?[).\s]*\Z")
_HALF_POINT = pattern(rf"(?:\d[.,]5|½|\bhalf\sa)\s?{_UNIT} | ^\s*\d[.,]5\s?:")
_PENALTY = pattern(
    rf"""(?<!not\s)\b(?:deduct|subtract|minus|loses?|take\s(?:off|away))\s(?:{NUMBER}|a)\s?{_UNIT}
    | \b(?:{_AT_MOST}|max(?:imum)?)(?:\s(?:of|at))?\s{NUMBER}\s?{_UNIT}\s(?:if|unless|without)\b"""
)
_WRONG = re.compile(
    r"(?:(?:the|an?|student's|answer|response|is|shows|completely) )*"
    r"(?:wrong|incorrect|irrelevant|off.topic|no\b|little or no\b)",
    re.IGNORECASE,
)

_HEADING = pattern(
    rf"""(?:^|(?<=\.\s))(?:[\w-]+\s){{0,3}}(?:{COUNTABLE}|accept)
    (?:\s(?:may|include|are)\b[^:\n]{{0,40}})?:"""
)
_CHOICES = pattern(r"\b(?:acceptable|possible)\s(?:responses|answers)\b")
_LISTED_LATER = re.compile(r"\b(?:following|below)\b")
_SCORING_TALK = pattern(rf"\d\s?{_UNIT} | \b(?:full|partial|half|no)\s(?:credit|marks)\b")


@dataclass(frozen=True)
class Guide:
    """Levels that are described or counted, or `awards` that add up, or only a `preamble`."""

    preamble: str = ""
    descriptions: Mapping[int, str] = field(default_factory=dict)
    awards: tuple[tuple[int, str], ...] = ()
    counts: Mapping[int, Count] = field(default_factory=dict)
    ideas: tuple[str, ...] = ()
    """What the top level counts, where that is listed."""
    cap: int | None = None
    obstacle: str | None = None
    """Why no plan can follow this guide."""

    @property
    def floor(self) -> int:
        """The score of a wrong answer: 0, unless the guide's lowest level is for those."""
        lowest = min(self.descriptions, default=0)
        has_others = len(self.descriptions) > 1
        return lowest if has_others and _WRONG.match(self.descriptions[lowest]) else 0

    @property
    def levels(self) -> frozenset[int] | None:
        if self.descriptions or self.counts:
            return frozenset({self.floor, *self.descriptions, *self.counts})
        totals = {0}
        for points, _ in self.awards:
            totals |= {min(total + points, self.cap or total + points) for total in totals}
        return frozenset(totals) if self.awards else None

    @property
    def only_counts(self) -> bool:
        """Whether the number of ideas in an answer settles its score."""
        return bool(self.counts) and self.levels == frozenset({self.floor, *self.counts})

    @property
    def counts_in_part(self) -> bool:
        """Whether the top level wants several of something, and also something else."""
        return asks_for_more(self.descriptions.get(max(self.descriptions, default=0), ""))


def read_guide(guide: str | Mapping[int, str] | None, ideas: Sequence[str] = ()) -> Guide:
    """`ideas` are those that the item lists elsewhere, for a guide that lists none itself."""
    if not isinstance(guide, str):
        return _with_counts(Guide(descriptions=dict(guide or {})), ideas)
    guide = tidy(guide)
    if _HALF_POINT.search(guide):
        raise ValueError("the guide gives half points; double its points to make them whole")
    caps = [_number(found) for found in _CAP.finditer(guide)]
    read = _read(_CAP.sub("", guide), max(caps, default=None), ideas)
    top = max(read.levels or (), default=read.cap)
    if penalty := _PENALTY.search(guide):
        return replace(read, obstacle=f'the guide takes points away ("{penalty[0]}")')
    if len(set(caps)) > 1:
        return replace(read, obstacle="the guide has parts with upper limits of their own")
    if read.cap not in (None, top):
        return replace(read, obstacle=f"the guide is out of {read.cap}, but awards up to {top}")
    return read


def speaks_of_scoring(text: str) -> bool:
    """Whether text that was taken for a criterion holds a rule that was not understood."""
    return bool(_SCORING_TALK.search(text))


def _read(guide: str, cap: int | None, ideas: Sequence[str]) -> Guide:
    preamble, found = _marks(guide)
    earning = [(points, text) for points, text in found if points]
    each = list(_EACH.finditer(guide))
    if len(earning) > 1 and not any(_EACH.match(f"{n} point {text}") for n, text in earning):
        each = []  # it is in what a level describes, as in "they cross at one point each time"
    if len(each) > 1 or (each and len(earning) > 1):
        return _in_parts(preamble, earning, cap)
    if each or (not earning and _ANY.search(guide)):
        return _for_each(guide, _number(each[0]) if each else 1, cap, ideas)
    if not earning:
        listed = entries(list_after(guide) or guide, is_list=False)
        is_list = cap and len(listed) > cap
        return _for_each(guide, 1, cap, listed) if is_list else Guide(guide, cap=cap)
    points = [points for points, _ in earning]
    if len(set(points)) < len(points) or max(points) < sum(points) == cap:
        if any_of := _ANY.search(guide):
            cap = cap or _number(any_of) * points[0]
        return Guide(preamble, awards=tuple(earning), cap=cap)
    descriptions = dict(found)
    last, text = found[-1]
    if len(found) > 1 and (heading := _HEADING.search(text, 1)):  # the list follows the levels
        descriptions[last] = text[: heading.start()].strip(EDGES)
        preamble = text[heading.start() :]
    return _with_counts(Guide(preamble, descriptions, cap=cap), ideas)


def _marks(guide: str) -> tuple[str, list[tuple[int, str]]]:
    """The preamble, and each number of points with the text that it is for."""
    after = list(_POINTS_AFTER.finditer(guide))
    if len(after) > 1 and not guide[after[-1].end() :].strip(EDGES):
        first = guide[: after[0].start()]
        starts = [len(first) - len(list_after(first) or first), *(mark.end() for mark in after)]
        texts = (guide[start : mark.start()] for start, mark in zip(starts, after, strict=False))
        found = [(_number(m), text.strip(EDGES)) for m, text in zip(after, texts, strict=True)]
        return guide[: starts[0]].strip(EDGES), found
    marks = list(_LEVEL.finditer(guide))
    ends = [mark.start() for mark in marks] + [len(guide)]
    return guide[: ends[0]].strip(EDGES), [
        (_number(mark), guide[mark.end() : end].strip(EDGES))
        for mark, end in zip(marks, ends[1:], strict=True)
    ]


def _for_each(guide: str, points: int, cap: int | None, elsewhere: Sequence[str]) -> Guide:
    """A guide such as "1 point each, up to 2 points: water; air; warmth"."""
    nothing = [mark.start() for mark in _LEVEL.finditer(guide) if not _number(mark)]
    guide = guide[: min(filter(None, nothing), default=len(guide))]
    limit = _SO_MANY.search(before_list(guide)) or _SO_MANY.search(
        "".join(_LAST_LIMIT.findall(guide))
    )
    ideas = _listed_for_each(_LAST_LIMIT.sub("", guide)) or tuple(elsewhere)
    top = cap or points * (_number(limit) if limit else len(ideas))
    if not (top and points):
        return Guide(guide, obstacle="the guide gives points for each idea, but lists none")
    needed = range(1, math.ceil(top / points) + 1)
    return Guide(counts={min(n * points, top): Count(n) for n in needed}, ideas=ideas, cap=cap)


def _listed_for_each(guide: str) -> tuple[str, ...]:
    each = _EACH.search(guide)
    before, after = (guide[: each.start()], guide[each.end() :]) if each else ("", guide)
    named = "".join(re.findall(r"(?s)\A\s*(?:for|of)\s(.*)", after))
    for text in (list_after(after), list_after(before), named, list_within(after), before):
        if len(listed := entries(_ANY.split(text)[-1])) > 1:
            return listed
    return ()


def _in_parts(preamble: str, earning: Sequence[tuple[int, str]], cap: int | None) -> Guide:
    """A guide such as "1 point for the gas. 1 point each for: heat; light"."""
    awards: list[tuple[int, str]] = []
    for points, text in earning:
        said = f"{points} point {text}"
        parts = _listed_for_each(said) if _EACH.match(said) else (text,)
        if not parts or _SO_MANY.search(before_list(text)):
            break
        awards += [(points, part) for part in parts]
    else:
        if awards:
            return Guide(preamble, awards=tuple(awards), cap=cap)
    return Guide(preamble, obstacle="the guide has parts that are counted in different ways")


def _with_counts(guide: Guide, elsewhere: Sequence[str]) -> Guide:
    """The guide, with what those of its levels that count ideas ask for."""
    said = {level: text for level, text in guide.descriptions.items() if level > guide.floor}
    counts = counts_in(said)
    if not said:
        return guide
    top = max(said)
    if len(said) == 1 and not counts and _CHOICES.search(f"{guide.preamble} {said[top]}"):
        counts = {top: Count(1)}
    if top not in counts:
        return replace(guide, counts=counts)
    later = [*guide.descriptions.values()][-1] if _LISTED_LATER.search(said[top]) else ""
    places = (
        list_after(said[top]),
        list_after(guide.preamble),
        list_within(said[top]),
        list_after(later),
    )
    lists = (*(entries(text) for text in places if text), entries(guide.preamble, is_list=False))
    sizes = {count.among for count in counts.values() if count.among}
    fitting = (
        ideas
        for ideas in (*lists, tuple(elsewhere))
        if len(ideas) >= max(2, counts[top].fewest) and sizes <= {len(ideas)}
    )
    return replace(guide, counts=counts, ideas=next(fitting, ()))


def _number(found: re.Match[str]) -> int:
    return value_of(next(filter(None, found.groups())))
