"""An explanation in sentences, from its JSON: an audit's, or the monitor's, which knows more."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from evenhand.auditing import plain
from evenhand.auditing.tables import with_interval
from evenhand.document import Bullets, Section
from evenhand.fairness.sentences import counted, listed
from evenhand.html.pages import day

Json = Mapping[str, Any]
_MOST_NAMED = 5


def section(explained: Json, reference_sd: float | None) -> Section:
    title = f"Where the gap of {explained['group']} ({explained['by']}) comes from"
    return Section(title, [Bullets(sentences(explained, reference_sd))])


def sentences(explained: Json, reference_sd: float | None) -> list[str]:
    if explained["gap"] is None:
        return ["There are too few students to say more."]
    reference_sd = explained.get("points_per_sd") or reference_sd
    parts = _when(explained), _where(explained, reference_sd), _how(explained)
    return [sentence for part in parts for sentence in part]


def dated(iso: str) -> str:
    return day(date.fromisoformat(iso[:10]))


def _when(explained: Json) -> Iterator[str]:
    if not (onset := explained["onset"]):
        yield "No start can be seen: as far as these sessions show, it was always there."
        return
    earliest, latest = onset["earliest"], dated(onset["latest"])
    span = (
        f" (between {dated(earliest)} and {latest})" if earliest else f" ({latest} at the latest)"
    )
    span *= earliest != onset["latest"]
    what = "began" if explained["since"] else "was there from the start, and widened"
    yield f"It {what} on {dated(onset['likeliest'])}{span}."
    for change in explained["changes"]:
        when = f"On {dated(change['on'])}" if change["on"] else "Around then"
        before, after = (change[end] for end in ("before", "after"))
        before, after = ("none" if own is None else own for own in (before, after))
        yield f"{when}, {change['what']} went from {before} to {after}."
    if not explained["changes"]:
        watched = "the grader or " * ("probes" in explained)
        yield f"No change in {watched}the mix of students shows around then."


def _where(explained: Json, reference_sd: float | None) -> Iterator[str]:
    for own in explained["slices"][:_MOST_NAMED]:
        size = f", {plain.points(own['gap']['estimate'], reference_sd)}" if reference_sd else ""
        where = f"{own['column']} {own['value']}"
        yield f"It is surely worse in {where}: {with_interval(own['gap'])} SD{size}."
    if (more := len(explained["slices"]) - _MOST_NAMED) > 0:
        yield f"It is also worse in {counted(more, 'more slice')}, which --json lists."
    if not explained["slices"]:
        size = with_interval(explained["gap"])
        yield f"No slice is surely worse than the rest. The gap is {size} SD."
    for column, values in explained["confined_to"].items():
        yield f"No harm shows outside {column} {listed(values)}."
    if touched := explained["touched"]:
        students, sessions = (counted(touched[f"{noun}s"], noun) for noun in ("student", "session"))
        yield f"It touches {students} of the group, in {sessions}."


def _how(explained: Json) -> Iterator[str]:
    for kind in ("criteria", "skills"):
        if carrying := explained.get(kind):
            each = [f"{own['name']} {with_interval(own['gap'])}" for own in carrying[:_MOST_NAMED]]
            yield f"These {kind} are marked lower, on a scale of 0 to 1: {listed(each)}."
    if explained.get("criteria") == explained.get("skills") == []:
        yield "No criterion or skill is surely marked lower."
    for probe in explained.get("probes") or ():
        state = "has failed" if probe["outcome"] == "failed" else "leans the same way"
        yield (
            f"The {probe['probe']} probe {state}: {with_interval(probe['shift'])} SD when "
            f"{plain.probe_change(probe['probe'])}."
        )
    if explained.get("probes") == []:
        yield "No probe leans the same way."
