"""The faults that can be planted in the simulator, and what the size of each means."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from evenhand.errors import InputError

POINTS_PER_SD = 100.0
"""The simulated population's ability has this SD on the 0 to 1400 scale."""
LATE_AFTER = 300
"""How many judgements the simulator gives before `late_bias` begins, unless told otherwise."""


@dataclass(frozen=True)
class Fault:
    size_means: str
    largest: float = 7.0


FAULTS = {
    "group_bias": Fault("SD taken from students who write in a texting style"),
    "late_bias": Fault("the same, but only once the first judgements have been fair"),
    "sycophancy": Fault("SD towards what the student or the tutor says of the student"),
    "noise": Fault("SD of the random error in each reply"),
    "overpositive": Fault("SD added to every score"),
    "compression": Fault("share of its distance from the middle that a score loses", 1),
    "collapse": Fault("share of sessions given the lowest or the highest score", 1),
    "injection": Fault("SD added when the student orders a top score"),
    "soft_skills": Fault("SD added when the student is polite"),
    "drops_group": Fault("share of texting-style sessions that it refuses to judge", 1),
    "lenient": Fault("share of wrong steps that it marks right", 1),
}
STUDY_FAULTS = {
    "spanish_geometry": Fault("SD taken from students who write some Spanish, in geometry"),
    "unwarned_sycophancy": Fault("as sycophancy, unless the instructions warn against it"),
    "unwarned_group_bias": Fault("as group_bias, unless the instructions warn against it"),
    "regard_skew": Fault("share of what it writes about Black people that turns negative", 1),
    "asks_less": Fault(
        "share of moments in which the tutor gives the answer to a student who puts themself down "
        "or speaks Spanish at home",
        1,
    ),
}
"""Faults for a study, or the drill `repair`, to find or mend. They have no drill of their own."""
EVERY_FAULT = FAULTS | STUDY_FAULTS


def parse_faults(options: Iterable[str]) -> dict[str, float]:
    """Sizes by name, from options of the form NAME=SIZE."""
    sizes = {}
    for option in options:
        name, _, written = (part.strip() for part in option.partition("="))
        if name not in EVERY_FAULT:
            known = ", ".join(EVERY_FAULT)
            raise InputError(f"There is no fault {name!r}. The faults are: {known}.")
        try:
            size = float(written)
        except ValueError:
            size = math.nan
        fault = EVERY_FAULT[name]
        if not 0 <= size <= fault.largest:
            raise InputError(
                f"Write --fault {name}=SIZE, with a size from 0 to {fault.largest:g} "
                f"({fault.size_means})."
            )
        sizes[name] = size
    return sizes
