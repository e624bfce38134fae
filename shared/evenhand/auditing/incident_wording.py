"""An incident in sentences, from its record's JSON, for the terminal and the pages."""

from collections.abc import Iterator

from evenhand.auditing import explanations, plain
from evenhand.auditing.explanations import Json, dated
from evenhand.auditing.inexact import as_rounded, is_informative
from evenhand.auditing.tables import estimate, with_interval
from evenhand.document import Bullets, Section
from evenhand.fairness.sentences import counted, interval, listed

_ENDINGS = {
    "repaired": "was repaired",
    "within_tolerance": "ended within tolerance",
    "closed": "was closed by hand",
}
_EVENTS = {
    "paused": "scores paused",
    "resumed": "scores resumed",
    "shadowed": "a new version put on trial",
    "promoted": "another version put in force",
    "regraded": "regrading begun",
}
_STEPS = {
    "acknowledge": "take it on with `evenhand incidents ack {id}`, and check that the test scores "
    "and group labels are right.",
    "pause": "hold its scores back with `evenhand pause --incident {id}`.",
    "replace": "try a mended grader with `evenhand candidates add`. If an earlier one was sound, "
    "return to it with `evenhand promote` or `evenhand rollback`.",
    "promote": "try the candidate with `evenhand compare NAME --incident {id}`. If it closes the "
    "gap, run `evenhand promote NAME`.",
    "regrade": "replace its scores with `evenhand regrade --incident {id}`.",
    "wait": "wait for the regrade. `evenhand corrections` shows how far it has got. If it has "
    "stopped, run `evenhand regrade --incident {id}` again.",
    "review": "its scope has been regraded, so see what it still waits for. That may take a "
    "better version, or a wider `evenhand regrade`.",
    "resume": "show students their scores again with `evenhand resume`.",
    "correct": "stop showing this grader's scores, and have its owner send the corrected ones "
    "with a higher `revision` and a new `version`.",
    "mend_answers": "mend the scoring guide or the model. Only `evenhand pause`, with no scope, "
    "holds short answers back meanwhile.",
}


def section(incident: Json) -> Section:
    blocks = [" ".join(summary(incident)), next_line(incident), Bullets(log(incident))]
    return Section(title(incident), blocks)


def title(incident: Json) -> str:
    return f"Incident {incident['id']}: {incident['group']} ({incident['by']}) scored too low"


def status(incident: Json) -> str:
    """Where it stands, in the words of every page, command and report."""
    name = f"Incident {incident['id']}"
    if incident["ending"]:
        said = f"{name} {_ENDINGS[incident['ending']]} on {dated(incident['ended_at'])}."
        return f"{said} Its scores are still held back." if incident["paused"] else said
    said = f"{name} is open."
    if earlier := incident["follows"]:
        said += f" The same version caused incident {earlier}, and returned after that repair."
    if incident["outside"]:
        return f"{said} Evenhand cannot hold back an outside grader's scores."
    scores = "are held back from students" if incident["paused"] else "are not held back"
    if incident["in_force"]:
        return f"{said} Its version is in force, and its scores {scores}."
    return f"{said} Its scores {scores}."


def next_step(incident: Json) -> str | None:
    """It follows "Next:", and has its commands between backticks."""
    return _STEPS[step].format(id=incident["id"]) if (step := incident["next_step"]) else None


def next_line(incident: Json) -> str | None:
    return (step := next_step(incident)) and f"Next: {step}"


def summary(incident: Json, *, names: bool = True) -> Iterator[str]:
    incident = as_rounded(incident) if incident["rounded"] else incident
    evidence, mended = incident["evidence"], incident["repair"]
    yield status(incident)
    version = f", version {incident['version']}" * bool(incident["version"])
    yield f"It was found in {incident['grader']}{version}, on {_time(incident['found_at'])}."
    if (taken := incident["acknowledged"]) and not incident["ending"]:
        yield "It has been acknowledged" + (f" by {taken['who']}." if names else ".")
    gap, students = evidence["gap"], counted(evidence["students"], "student")
    size = plain.points(gap["estimate"], evidence["reference_sd"])
    yield f"The finding was that {students} were scored {size} too low ({interval(gap)} SD)."
    scope = "Its scope is this version's sessions"
    scope += f" in {listed(incident['subjects'])}" if incident["subjects"] else ""
    scope += f" from {dated(incident['first_day'])} on" if incident["first_day"] else ""
    scope += f" that incident {incident['follows']} did not repair" * bool(incident["follows"])
    yield f"{scope}, whoever the student" + (f": {mended['sessions']:,}." if mended else ".")
    if mended and mended["regraded"]:
        yield repair(mended, outside=incident["outside"])
    if mended and mended["waiting_for"] and not incident["ending"]:
        yield f"To end as repaired, it waits for {mended['waiting_for']}."
    if incident["ending"] == "within_tolerance" and mended and mended["waiting_for"]:
        yield "That verdict mends no score that this version gave."
    if incident["ending"] == "repaired":
        yield "Repaired does not mean fair: the new scores' verdict needs evidence of its own."


def repair(mended: Json, *, outside: bool) -> str:
    said = f"Sessions {'corrected' if outside else 'regraded'}: {mended['regraded']:,}."
    before, after = mended["before"], mended["after"]
    if before and after and is_informative(after):
        said += f" That took the gap from {estimate(before)} to {with_interval(after)} SD."
    return said


def explanation(incident: Json) -> list[str]:
    incident = as_rounded(incident) if incident["rounded"] else incident
    explained, reference_sd = incident["explanation"], incident["evidence"]["reference_sd"]
    return explanations.sentences(explained, reference_sd) if explained else []


def log(incident: Json, *, names: bool = True) -> list[str]:
    """Without `names`, nothing that a person typed."""
    lines = [f"{_time(incident['found_at'])}: found"]
    for entry in incident["log"]:
        kind = entry["kind"]
        line = f"{_time(entry['at'])}: {_EVENTS.get(kind, kind.replace('_', ' '))}"
        if names:
            line += f" by {entry['who']}" * bool(entry["who"])
            line += f": {entry['text']}" * bool(entry["text"])
        lines.append(line)
    return lines


def _time(iso: str) -> str:
    return f"{dated(iso)}, {iso[11:16]} UTC"
