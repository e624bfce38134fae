"""An incident in sentences, from its JSON, for the terminal and the pages."""

from collections.abc import Iterator

from evenhand.auditing.explanations import Json, dated
from evenhand.auditing.tables import with_interval
from evenhand.document import Bullets, Section
from evenhand.fairness.sentences import counted, listed

_ENDINGS = {
    "repaired": "Repaired",
    "within_tolerance": "Ended within tolerance",
    "closed": "Closed by hand",
}


def section(incident: Json) -> Section:
    return Section(title(incident), [" ".join(summary(incident)), Bullets(log(incident))])


def title(incident: Json) -> str:
    return f"Incident {incident['id']}: {incident['group']} ({incident['by']}) scored too low"


def state(incident: Json, *, names: bool = True) -> str:
    version = f", version {incident['version']}" * bool(incident["version"])
    found = f"Found in {incident['grader']}{version}, on {_time(incident['found_at'])}."
    if incident["ending"]:
        return f"{_ENDINGS[incident['ending']]} on {_time(incident['ended_at'])}. {found}"
    if not (taken := incident["acknowledged"]):
        return f"Open, and not acknowledged. {found}"
    who = f" by {taken['who']}" * names
    return f"Open, and acknowledged{who}. {found}"


def summary(incident: Json, *, names: bool = True) -> Iterator[str]:
    evidence, repair = incident["evidence"], incident["repair"]
    yield state(incident, names=names)
    students = counted(evidence["students"], "student")
    yield f"The gap was then {with_interval(evidence['gap'])} SD, from {students}."
    scope = "Its scope is this version's sessions"
    scope += f" in {listed(incident['subjects'])}" if incident["subjects"] else ""
    scope += f" from {dated(incident['first_day'])} on" if incident["first_day"] else ""
    yield f"{scope}, whoever the student" + (f": {repair['sessions']:,}." if repair else ".")
    if repair and repair["regraded"]:
        said = f"Regraded: {repair['regraded']:,}."
        if repair["change"]:
            said += f" That moved their gap by {with_interval(repair['change'])} SD,"
            said += f" to {with_interval(repair['after'])}."
        yield said
    if repair and repair["waiting_for"] and not incident["ending"]:
        yield f"To end as repaired, it waits for {repair['waiting_for']}."
    if incident["ending"] == "within_tolerance" and repair and repair["waiting_for"]:
        yield "That verdict mends no score that this version gave."
    if incident["ending"] == "repaired":
        yield "Repaired does not mean fair: the new version's verdict needs evidence of its own."


def log(incident: Json, *, names: bool = True) -> list[str]:
    """Without `names`, nothing that a person typed."""
    lines = [f"{_time(incident['found_at'])}: found"]
    for entry in incident["log"]:
        line = f"{_time(entry['at'])}: {entry['kind'].replace('_', ' ')}"
        if names:
            line += f" by {entry['who']}" * bool(entry["who"])
            line += f": {entry['text']}" * bool(entry["text"])
        lines.append(line)
    return lines


def _time(iso: str) -> str:
    return f"{dated(iso)}, {iso[11:16]} UTC"
