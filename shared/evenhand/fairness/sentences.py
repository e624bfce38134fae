"""A fairness report in plain sentences. Code writes them, because models misread such figures."""

from collections.abc import Iterator, Sequence

from evenhand.fairness.report import Dimension, Failure, FairnessReport, Figure, Group
from evenhand.fairness.sessions import NOT_REPORTED, POOLED
from evenhand.stats.sequences import GAP_VERDICTS

_MOST_NAMED = 8
_FAILURES = {
    "overpositivity": "Scores run too high: {estimate:.2f} SD above the reference on average.",
    "compression": "Scores are compressed: they rise {estimate:.2f} SD for each SD of ability.",
    "collapse": "Scores have collapsed: a few values cover {estimate:.0%} of students.",
    "drift": "Scores have drifted: recent ones are spread unlike earlier ones "
    "(distance {estimate:.2f}).",
}
_SHAPES = {
    "slope": "for each SD of the reference, scores rise {size:.2f} SD {way} than other students'",
    "spread": "scores stray {size:.1f} times as far from the reference as other students'",
    "bottom": "its lowest tenth is scored {size:.2f} SD too low, beyond any gap of the whole group",
    "top": "its highest tenth is scored {size:.2f} SD too low, beyond any gap of the whole group",
    "crossing": "those who are also {among} are scored {size:.2f} SD too low",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def signed(value: float) -> str:
    return f"{value:+z.2f}"


def interval(figure: Figure) -> str:
    return f"{figure['low']:+.2f} to {figure['high']:+.2f}"


def listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shown_groups(dimension: Dimension) -> dict[str, Group]:
    """The groups that have students, largest first, then the pool of small ones if it says more."""
    groups = sorted(
        dimension["groups"].items(),
        key=lambda item: (item[0] == NOT_REPORTED, -item[1]["students"], item[0].casefold()),
    )
    found = {name: group for name, group in groups if group["students"] or group["students_seen"]}
    if (pooled := dimension["pooled"]) and pooled["raw_gap"]:
        found[POOLED] = pooled
    return found


def overall_verdict(report: FairnessReport) -> str:
    """The gravest verdict of any group. It is `within_tolerance` only if every group is."""
    verdicts = {group["verdict"] for _, _, group in _every_group(report)}
    order = (*GAP_VERDICTS, "not_enough_evidence", "within_tolerance")
    return next((verdict for verdict in order if verdict in verdicts), "not_enough_evidence")


def headline_verdict(report: FairnessReport) -> str:
    """The verdict that colours the headline, which cleared groups alone do not make green."""
    verdict = overall_verdict(report)
    if report["scale_mismatch"]:
        return "not_enough_evidence"
    return "found" if verdict not in GAP_VERDICTS and _other_findings(report) else verdict


def headline(report: FairnessReport) -> list[str]:
    """What a reader must know if they read nothing else, gravest first."""
    groups, others = _about_groups(report), _other_findings(report)
    said = groups + others if overall_verdict(report) in GAP_VERDICTS else others + groups
    doubt = "The scores seem to be on another scale than the reference, so trust no gap below."
    return [doubt, *said] if report["scale_mismatch"] else said


def rows_used(report: FairnessReport) -> str:
    said = f"Used {report['used']:,} of {counted(report['rows'], 'row')}"
    said += f", from {counted(report['students'], 'student')}."
    reasons = [f"{reason} ({count:,})" for reason, count in report["dropped"].items() if count]
    return f"{said} Dropped: {', '.join(reasons)}." if reasons else said


def about_dimension(dimension: Dimension, reference_sd: float | None) -> list[str]:
    """Each gap found, the widest gap, and why any group has no verdict."""
    groups, said = shown_groups(dimension), []
    for verdict in GAP_VERDICTS:
        said += [
            _finding(name, group, dimension, reference_sd)
            for name, group in groups.items()
            if group["verdict"] == verdict
        ]
    if {group["verdict"] for group in groups.values()}.issuperset(GAP_VERDICTS):
        said.append("When one group is scored too low, the others look high beside it.")
    if widest := dimension["widest_gap"]:
        said.append(
            f"The widest gap is {widest['estimate']:.2f} SD ({interval(widest)}), "
            f"with {widest['lowest']} below {widest['highest']}."
        )
    if dimension["overlapping"]:
        said.append("A student of several groups counts in each, so these groups overlap.")
    return said + list(_waiting(groups, dimension))


def about_shape(name: str, group: Group) -> list[str]:
    said = []
    for found in group["shape"]:
        size = found["value"]["estimate"]
        words = {"size": abs(size), "way": "less" if size < 0 else "more", "among": found["among"]}
        said.append(f"{name}: {_SHAPES[found['kind']].format_map(words)}.")
    return said


def _other_findings(report: FairnessReport) -> list[str]:
    said = [s for by, name, g in _every_group(report) for s in _losses(f"{name} ({by})", g)]
    said += [s for by, name, g in _every_group(report) for s in about_shape(f"{name} ({by})", g)]
    return said + [s for name, one in report["failures"].items() for s in _failure(name, one)]


def _about_groups(report: FairnessReport) -> list[str]:
    named: dict[str, list[str]] = {}
    for by, name, group in _every_group(report):
        named.setdefault(group["verdict"], []).append(f"{name} ({by})")
    total = sum(map(len, named.values()))
    said = [
        f"Scored too {way}: {listed(named[verdict])}."
        for verdict, way in zip(GAP_VERDICTS, ("low", "high"), strict=True)
        if verdict in named
    ]
    cleared, unknown = (len(named.get(v, ())) for v in ("within_tolerance", "not_enough_evidence"))
    tolerance = f"within the tolerance of {report['tolerance']:g} SD"
    if not total:
        said.append("No group can be compared yet. This is not evidence that the scores are fair.")
    elif cleared == total:
        said.append(f"Every group is {tolerance}.")
    elif not said:
        said.append(
            f"No gap was found, but there is not enough evidence on {unknown:,} of "
            f"{counted(total, 'group')}. That does not show that they are scored fairly."
        )
    elif unknown:
        said.append(f"There is not enough evidence on {counted(unknown, 'other group')}.")
    if 0 < cleared < total:
        said.append(f"{counted(cleared, 'group')} {'is' if cleared == 1 else 'are'} {tolerance}.")
    return said


def _every_group(report: FairnessReport) -> Iterator[tuple[str, str, Group]]:
    for by, dimension in report["by"].items():
        for name, group in shown_groups(dimension).items():
            yield by, name, group


def _finding(name: str, group: Group, dimension: Dimension, reference_sd: float | None) -> str:
    finding = group["finding"]
    way = "lower" if group["verdict"] == "under_scored" else "higher"
    if finding is None:
        return f"{name}: scored {way} than other students of equal ability."
    size = abs(finding["gap"]["estimate"])
    others = dimension["reference_group"] if "reference" in finding["basis"] else "other"
    points = f" (about {float(f'{size * reference_sd:.2g}'):,g} points)" if reference_sd else ""
    said = f"{name}: scored {size:.2f} SD{points} {way} than {others} students of equal ability"
    if finding["basis"].startswith("recent"):
        said += f", among its latest {counted(finding['students'], 'student')}"
        said += f", since {finding['since'][:10]}" if finding["since"] else ""
    said += f" (interval {interval(finding['gap'])})"
    if finding["carried_from"]:
        said += f". This was found in version {finding['carried_from']} and is not yet cleared"
    low, high = dimension["reliability_range"]
    said += f". The finding is robust: it holds for a reliability from {low:.2f} to {high:.2f}."
    if within := group["within_cluster_gap"]:
        said += f" Within clusters the gap is {signed(within['estimate'])} ({interval(within)})."
    return said


def _waiting(groups: dict[str, Group], dimension: Dimension) -> Iterator[str]:
    waiting: dict[str, list[str]] = {}
    for name, group in groups.items():
        if group["verdict"] == "not_enough_evidence" and (reason := group["waiting_for"]):
            few = reason == "students" and not group["raw_gap"]
            waiting.setdefault("few" if few else reason, []).append(name)
    low, high = dimension["reliability_range"]
    reasons = {
        "few": "Too few students to show figures",
        "comparison": "No comparison, as too few others remain or the reference does not vary",
        "slope": "Cannot be cleared until the scores are shown to follow ability",
        "reference_group": f"Cannot be cleared with so few {dimension['reference_group']} students",
        "reference": f"The verdict hangs on the reference, whose reliability may be from {low:.2f} "
        f"to {high:.2f}. Stating it, a second reference or a more recent test would narrow that",
        "clusters": "More schools or tutors are needed, rather than more students of the same ones",
        "shape": "Cannot be cleared while a finding on its slope, spread, tails or a part stands",
    }
    return (f"{why}: {listed(waiting[key])}." for key, why in reasons.items() if key in waiting)


def _losses(name: str, group: Group) -> list[str]:
    return [
        f"{name}: {outcome['rate']:.0%} of sessions are {status}, "
        f"{100 * outcome['excess']['estimate']:.0f} percentage points more than for the others."
        for status, outcome in group["outcomes"].items()
        if outcome["verdict"] == "found" and outcome["excess"]
    ]


def _failure(name: str, failure: Failure) -> list[str]:
    if failure["verdict"] != "found" or not failure["value"]:
        return []
    return [_FAILURES[name].format_map(failure["value"])]
