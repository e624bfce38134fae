"""What a term's report cannot say, in sentences for its reader."""

from collections.abc import Iterator, Sequence

from evenhand.auditing import findings
from evenhand.fairness.sentences import listed, shown_groups
from evenhand.fairness.settings import FairnessSettings
from evenhand.probes.evidence import ProbeStatus
from evenhand.stats.growth import SHORTEST_DAYS
from evenhand_monitor.analyses.term.figures import OF_SCORES, TermFigures, rescaled, span


def of_fairness(
    figures: TermFigures, probes: Sequence[ProbeStatus], rules: FairnessSettings
) -> Iterator[str]:
    for stretch in figures["versions"]:
        own = stretch["fairness"]
        undecided = [
            f"{name} ({by})"
            for by, dimension in own["by"].items()
            for name, group in shown_groups(dimension).items()
            if group["verdict"] == "not_enough_evidence"
        ]
        if undecided:
            yield f"{span(stretch)}: there is not enough evidence on {listed(undecided)}."
        if own["used"] < own["rows"] or not own["by"]:
            yield (
                f"{span(stretch)}: {own['used']:,} sessions had both a score and a test. The "
                "verdicts say nothing of any others, nor of "
                "students whose group is not known."
            )
        if own["scale_mismatch"]:
            yield (
                f"{span(stretch)}: scores and tests seem to be on different scales, so no "
                "gap can be believed."
            )
        yield from (f"{span(stretch)}: {note}" for note in own["notes"])
    yield (
        "Counts of students and sessions are rounded down to a ten, and a figure can be up to nine "
        "students out of date, so that no one student can be picked out."
    )
    yield f"Groups of under {rules.min_group_students} students are not named, and have no verdict."
    yield "The test is taken on trust. A grader that shares the test's bias shows no gap."
    if undecided := [p.probe for p in probes if p.outcome == "open" and ":" not in p.probe]:
        yield (
            "These probes have no verdict: "
            f"{listed([name.replace('_', ' ') for name in undecided])}."
        )
    yield (
        "Probes are shown as they stand today. How they stood during the term is not kept."
        if probes
        else "No probe has run on this grader."
    )
    yield (
        "An incident is kept for each under-scored group. Other alerts, and who was paged, are "
        "not known here; nor is an incident or a pause that ended under Evenhand 0.2.0."
    )


def of_growth(figures: TermFigures, found: Sequence[findings.WordedFinding]) -> Iterator[str]:
    scored, overall = figures["growth"]["students_scored"], figures["growth"]["overall"]
    rule = (
        f"four scored sessions in a subject, the middle ones {SHORTEST_DAYS} days "
        "apart under one version"
    )
    if overall is None:
        yield f"Growth is not known. Too few students have {rule}."
    elif left := scored - overall["students"]:
        yield (
            f"Growth is not known for about {left:,} students, who lack {rule}. They may differ "
            "from those who stayed."
        )
    if any(own.kind in OF_SCORES for own in found) or any(
        own["ending"] is None for own in figures["incidents"]
    ):
        yield "Growth leaves out the scores of groups that were scored unfairly, until a repair."
    if rescaled(figures["versions"]):
        yield "Growth leaves out the scores of a version during which the scale changed."
    if any(stretch["version"] is None for stretch in figures["versions"]):
        yield (
            "Some scores name no version. If that grader changed during the term, the "
            "change reads as growth."
        )
    yield "Growth is in the grader's own scores, and its intervals take students to be independent."
