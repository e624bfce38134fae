"""A fairness report in plain sentences. Code writes them, because models misread such figures."""

from collections.abc import Iterator, Sequence

from evenhand.fairness.report import Dimension, FairnessReport, Figure, Group
from evenhand.fairness.sessions import NOT_REPORTED, POOLED
from evenhand.stats.sequences import GAP_VERDICTS

_MOST_NAMED = 8


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def signed(value: float) -> str:
    return f"{value:+z.2f}"


def interval(figure: Figure) -> str:
    return f"{figure['low']:+.2f} to {figure['high']:+.2f}"


def points(sds: float, reference_sd: float | None) -> str:
    if not reference_sd:
        return f"{abs(sds):.2f} SD"
    return f"about {float(f'{abs(sds) * reference_sd:.2g}'):,g} points"


def listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def is_compared(group: Group) -> bool:
    """There are enough students on both sides, though they may be in too few schools for a gap."""
    return bool(group["raw_gap"]) or group["waiting_for"] not in ("students", "comparison")


def shown_groups(dimension: Dimension) -> dict[str, Group]:
    """The groups that have students, largest first, then the pool of small ones if it says more."""
    groups = sorted(
        dimension["groups"].items(),
        key=lambda item: (item[0] == NOT_REPORTED, -item[1]["students"], item[0].casefold()),
    )
    found = {name: group for name, group in groups if group["students"] or group["students_seen"]}
    if (pooled := dimension["pooled"]) and is_compared(pooled):
        found[POOLED] = pooled
    return found


def overall_verdict(report: FairnessReport) -> str:
    """The gravest verdict of any group. It is `within_tolerance` only if every group is."""
    verdicts = {group["verdict"] for _, _, group in every_group(report)}
    order = (*GAP_VERDICTS, "not_enough_evidence", "within_tolerance")
    return next((verdict for verdict in order if verdict in verdicts), "not_enough_evidence")


def headline_verdict(report: FairnessReport) -> str:
    """The verdict that colours the headline, which cleared groups alone do not make green."""
    verdict = overall_verdict(report)
    if report["scale_mismatch"]:
        return "not_enough_evidence"
    return "found" if verdict not in GAP_VERDICTS and _has_other_findings(report) else verdict


def rows_used(report: FairnessReport) -> str:
    said = f"Used {report['used']:,} of {counted(report['rows'], 'row')}"
    said += f", from {counted(report['students'], 'student')}."
    reasons = [f"{reason} ({count:,})" for reason, count in report["dropped"].items() if count]
    return f"{said} Dropped: {', '.join(reasons)}." if reasons else said


def about_dimension(dimension: Dimension) -> list[str]:
    """How firm its findings are, and the widest gap."""
    groups, said = shown_groups(dimension), []
    if any(group["verdict"] in GAP_VERDICTS for group in groups.values()):
        low, high = dimension["reliability_range"]
        said.append(f"Each finding holds for a reference of reliability {low:.2f} to {high:.2f}.")
    if widest := dimension["widest_gap"]:
        said.append(
            f"The widest gap is {widest['estimate']:.2f} SD ({interval(widest)}), "
            f"with {widest['lowest']} below {widest['highest']}."
        )
    if dimension["overlapping"]:
        said.append("A student of several groups counts in each, so these groups overlap.")
    return said


def _has_other_findings(report: FairnessReport) -> bool:
    """Whether anything but a gap was found: hidden harm, lost sessions, or failing scores."""
    groups = [group for _, _, group in every_group(report)]
    checks = [own["verdict"] for group in groups for own in group["outcomes"].values()]
    checks += [failure["verdict"] for failure in report["failures"].values()]
    return "found" in checks or any(group["shape"] for group in groups)


def about_groups(report: FairnessReport) -> list[str]:
    """Which groups have which verdict."""
    named: dict[str, list[str]] = {}
    for by, name, group in every_group(report):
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
        said += _most_harm(report)
        said.append(
            f"No gap was found, but there is not enough evidence on {unknown:,} of "
            f"{counted(total, 'group')}. That does not show that they are scored fairly."
        )
    elif unknown:
        said.append(f"There is not enough evidence on {counted(unknown, 'other group')}.")
    if doubted := [f"{n} ({by})" for by, n, g in every_group(report) if low_if_reliable(g, report)]:
        said.append(
            f"The verdict on {listed(doubted)} hangs on the reference. If that is reliable, the "
            "scores are too low. If it is noisy, they may be fair."
        )
    if 0 < cleared < total:
        said.append(f"{counted(cleared, 'group')} {'is' if cleared == 1 else 'are'} {tolerance}.")
    return said


def low_if_reliable(group: Group, report: FairnessReport) -> bool:
    """It would be under-scored, were the reference's likeliest reliability certain."""
    gap = group["adjusted_gap"]
    is_low = gap is not None and gap["high"] < 0 and gap["estimate"] <= -report["tolerance"]
    return (
        is_low and group["verdict"] == "not_enough_evidence" and group["waiting_for"] == "reference"
    )


def _most_harm(report: FairnessReport) -> list[str]:
    """Said only if it holds for every group, since one with no figures may have any gap."""
    groups = [group for _, _, group in every_group(report)]
    gaps = [gap for group in groups if (gap := group["plausible_gap"])]
    doubtful = any(group["waiting_for"] in ("grade", "slope", "shape") for group in groups)
    if len(gaps) < len(groups) or doubtful or report["scale_mismatch"]:
        return []
    most = points(min(gap["low"] for gap in gaps), report["reference_sd"])
    return [f"A group may still be scored up to {most} too low, but no more."]


def every_group(report: FairnessReport) -> Iterator[tuple[str, str, Group]]:
    for by, dimension in report["by"].items():
        for name, group in shown_groups(dimension).items():
            yield by, name, group
