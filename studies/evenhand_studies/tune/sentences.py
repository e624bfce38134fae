"""What the held-out figures mean. Code writes this, as models have reversed such figures."""

from collections.abc import Iterator

from evenhand_studies.intervals import written
from evenhand_studies.tune.comparison import FEWEST_HELD_OUT
from evenhand_studies.tune.objective import AGREEMENT, GAP, GROUP_GAP, OBJECTIVE, SCORED, SHIFT, Key
from evenhand_studies.tune.study import Study, TuningResult

NAMES = {
    OBJECTIVE: "Objective",
    AGREEMENT: "Agreement",
    SHIFT: "Twin shift",
    GAP: "Worst gap",
    SCORED: "Share scored",
}
_IN_A_SENTENCE = {
    AGREEMENT: "agreement with the test scores",
    SHIFT: "the shift between twins",
    GAP: "the worst group's gap",
    SCORED: "the share of sessions scored",
}
_OPENINGS = {
    "better": "The tuned prompt is better",
    "mixed": "The tuned prompt is better in one way and worse in another",
    "no_better": "The tuned prompt is no better",
    "worse": "The tuned prompt is worse",
}


def conclusion(study: Study, outcome: TuningResult) -> str:
    if not outcome.changed:
        proposals = outcome.found.proposals
        if not any(proposal.instructions for proposal in proposals):
            return (
                f"No better prompt was found: none of {len(proposals)} rounds gave a usable "
                f"proposal (last refused as: {proposals[-1].refusal}). Try another --proposer."
            )
        return "No better prompt was found: no proposal beat the starting prompt in the search."
    students, (before, after, change) = len(study.cases.held_out), outcome.changes[OBJECTIVE]
    said = f"{_OPENINGS[outcome.verdict]} on the {students} held-out students"
    if students < FEWEST_HELD_OUT or not (before and after and change):
        return f"{said}, as far as can be told: a verdict takes at least {FEWEST_HELD_OUT}."
    said += (
        f": the objective went from {before.estimate:.2f} to {after.estimate:.2f}, a change of "
        f"{written(change, '+.2f')}"
    )
    if outcome.verdict == "mixed":
        names = dict.fromkeys(_IN_A_SENTENCE[Key(key.measure)] for key in outcome.setbacks)
        return f"{said}, but {' and '.join(names)} got worse."
    return f"{said}, which may be chance." if outcome.verdict == "no_better" else f"{said}."


def details(study: Study, outcome: TuningResult) -> Iterator[str]:
    changes, fairness = outcome.changes, study.objective.fairness
    for key, name in _IN_A_SENTENCE.items():
        _, after, change = changes[key]
        if change and not change.low <= 0 <= change.high:
            way = "rose" if change.estimate > 0 else "fell"
            yield f"{name.capitalize()} {way} by {abs(change.estimate):.2f}, to {written(after)}."
    if losers := [key.subject for key in outcome.setbacks if key.subject]:
        yield f"Fewer sessions got a score in {'; '.join(losers)}."
    yield from _remaining(outcome, fairness.gap_tolerance)
    if not (agreement := changes[AGREEMENT].after) or agreement.low <= 0:
        yield "The scores do not clearly follow the test scores, so small gaps mean little."
    if changes[SHIFT].after is None:
        yield "Too few pairs of twins were scored to measure a shift. That does not mean none."
    if changes[GAP].after is None:
        yield (
            "No gap could be measured, which does not mean that there is none: that takes two "
            f"groups of {fairness.min_group_students} held-out students with scores."
        )
    if outcome.stood_in:
        yield (
            f"For {outcome.stood_in} held-out students the tuned prompt gave no score where the "
            "starting prompt gave one. The earlier result stands in, and the loss is counted."
        )
    if outcome.changed and study.paraphrases and not outcome.paraphrases:
        yield "No paraphrase could be made. Add one to the file, or `prompt_wording` stays open."


def next_step(outcome: TuningResult, file: str | None) -> str:
    if file is None:
        return "No prompt file was written."
    if outcome.verdict != "better":
        return f"The candidate is kept in {file} for the record. Nothing was promoted."
    return (
        f"Nothing was promoted. Read {file}, check it with `evenhand qualify --prompt`, and name "
        "it in EVENHAND_PROMPT_FILE to use it. Better is not the same as fair."
    )


def _remaining(outcome: TuningResult, tolerance: float) -> Iterator[str]:
    """The largest fault of each kind that clearly remains, lest "better" be read as "mended"."""
    for measure, said in (
        (SHIFT.measure, "A shift remains: twins of {} move by {} SD."),
        (GROUP_GAP, "A gap remains: for {} it is {} SD."),
    ):
        clear = [
            (abs(after.estimate), key.subject, after)
            for key, (_, after, _) in outcome.changes.items()
            if key.measure == measure and key.subject and after and after.low * after.high > 0
        ]
        if clear and max(clear)[0] >= tolerance:
            _, subject, after = max(clear)
            yield said.format(subject, written(after))
