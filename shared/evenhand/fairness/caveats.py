"""What a report had to assume or set aside, as notes."""

from collections.abc import Iterator

from evenhand.fairness.cohort import Cohort
from evenhand.fairness.report import Design, moment
from evenhand.fairness.sentences import counted

IMPOSSIBLE = "impossible reference"


def design(cohort: Cohort) -> Design:
    within = cohort.sessions.within
    return {
        "within": within is not None and bool((within.codes >= 0).any()),
        "clusters": [int(codes.max()) + 1 for codes in cohort.clusters.values()],
        "scales": cohort.scales,
    }


def notes(cohort: Cohort) -> Iterator[str]:
    if count := cohort.impossible:
        yield (
            f"Set aside: {counted(count, 'row')} with an impossible reference, far from all the "
            "others, as when 0 stands for absent."
        )
    if cohort.scales > 1:
        when = moment(cohort.changed_at)
        yield (
            f"The reference changes scale{f', last on {when[:10]}' if when else ''}. Students are "
            f"compared only within each of its {cohort.scales} scales, never across the break."
        )
    known, assumed = design(cohort), []
    if not known["clusters"]:
        assumed.append("independent, with no school or tutor in common (--cluster, school_id)")
    if not known["within"]:
        assumed.append("all of one grade (--within, grade_level)")
    if assumed and len(cohort.sessions):
        yield f"Students are assumed to be {', and '.join(assumed)}. If not, verdicts can be wrong."
