"""What an open verdict still says: the gaps that are ruled out, and what would decide it."""

from collections.abc import Iterator

from evenhand.fairness.report import Dimension, FairnessReport, Group
from evenhand.fairness.sentences import counted, listed, low_if_reliable, points, shown_groups

_MOST_SENTENCES = 12
_NEEDS = {
    "reference": "a surer test",
    "slope": "scores that follow ability",
    "clusters": "more schools",
    "shape": "its finding cleared",
    "ability_gap": "standardised scores",
    "grade": "--within or --no-guess",
}
_STEPS = {
    "few": "There are too few students to show figures",
    "comparison": "There is no comparison, as too few others remain or the reference does not vary",
    "slope": "The scores must first be shown to follow ability",
    "reference_group": "It takes more {reference_group} students to compare with",
    "clusters": "It takes more schools or tutors, rather than more students of the same ones",
    "shape": "A finding on its slope, spread, tails or a part stands in the way",
    "ability_gap": "The gap is small in points only because the scores are compressed. To decide, "
    "standardise the scores (--standardise)",
    "grade": "The verdict differs within and across grades. To decide, pass --within if the column "
    "is the enrolled grade, and --no-guess if it is not",
}
_HANGS = "The verdict hangs on the reference, whose reliability may be from {:.2f} to {:.2f}. "
_STATE_IT = "To decide, state its reliability (--reliability, EVENHAND_RELIABILITY)"
_ANOTHER = "To decide, use a more recent test, or have teachers mark sessions blind"


def needs(group: Group) -> str:
    """In a few words, for a table or a chart. Empty if there is a verdict, or no telling."""
    if group["verdict"] != "not_enough_evidence":
        return ""
    needed = group["students_needed"]
    return _NEEDS.get(group["waiting_for"] or "", f"{_roughly(needed):,} more" if needed else "")


def about_open_groups(report: FairnessReport, by: str) -> Iterator[str]:
    """A sentence on each of the largest. The rest are listed under what they wait for."""
    dimension, said, waiting = report["by"][by], 0, dict[str, list[str]]()
    for name, group in shown_groups(dimension).items():
        if group["verdict"] != "not_enough_evidence" or not group["waiting_for"]:
            continue
        step, gap = _next_step(report, dimension, group), group["plausible_gap"]
        if gap and not report["scale_mismatch"] and said < _MOST_SENTENCES:
            low, high = (
                f"no more than {points(size, report['reference_sd'])} too {way}"
                if size > 0
                else f"not too {way}"
                for size, way in ((-gap["low"], "low"), (gap["high"], "high"))
            )
            yield f"{name} is scored {low}, and {high}. {step}."
            said += 1
        else:
            waiting.setdefault(step, []).append(name)
    yield from (f"{listed(names)}: {step[0].lower()}{step[1:]}." for step, names in waiting.items())


def _next_step(report: FairnessReport, dimension: Dimension, group: Group) -> str:
    reason = group["waiting_for"]
    if reason == "reference":
        known = report["reliability_source"] in ("setting", "second_reference")
        said = _HANGS.format(*dimension["reliability_range"])
        if low_if_reliable(group, report):
            said += f"If it is {dimension['reliability']:.2f}, the group is scored too low. "
        return said + (_ANOTHER if known else _STATE_IT)
    if reason != "students" or not group["raw_gap"]:
        return _STEPS["few" if reason == "students" else reason or "few"].format_map(dimension)
    needed = group["students_needed"] or 1
    step = f"To decide takes about {_roughly(needed):,} more of its students"
    if rate := report.get("students_a_day"):
        days = needed / group["students"] * report["students"] / rate
        step += f", or {counted(_roughly(max(days, 1)), 'day')} at the present rate"
    return step


def _roughly(count: float) -> int:
    return round(float(f"{count:.2g}"))
