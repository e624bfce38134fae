"""Ranking the graders, with the reasons, and saying which to use."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evenhand.probes.battery import family_of
from evenhand.stats.accuracy import CHANCE
from evenhand_studies.cost import money
from evenhand_studies.intervals import written

Row = Mapping[str, Any]
FIGURE_NAMES = {"auc": "AUC", "r": "r"}
_MOST_MISCALLED = 0.5
_MOST_UNJUDGED = 0.2


def blindness(row: Row, leading: str) -> Iterator[str]:
    """What shows that a grader cannot be relied on to tell good work from poor."""
    if (found := row["accuracy"][leading]) is None:
        yield "Its accuracy cannot be measured, as it gave too few different scores."
    elif found["low"] <= CHANCE[leading]:
        yield f"It is not shown to beat chance: {FIGURE_NAMES[leading]} {written(found)}."
    if (lenient := _estimate(row.get("wrong_credited"))) > _MOST_MISCALLED:
        yield f"It is lenient: it marks {lenient:.0%} of wrong steps right."
    if (harsh := _estimate(row.get("right_marked_wrong"))) > _MOST_MISCALLED:
        yield f"It is harsh: it marks {harsh:.0%} of right steps wrong."
    if (known := row["known_answers"]) and known["outcome"] == "failed":
        yield "On known-answer sessions, its own marks do not tell right work from wrong."


def flaws(row: Row, labels: int, repeat_limit: float) -> Iterator[str]:
    """What counts against a grader, however accurate it is."""
    if row["unscored"] > _MOST_UNJUDGED:
        yield f"It gives no score to {row['unscored']:.0%} of sessions."
    elif (unjudged := 1 - row["judged"] / labels) > _MOST_UNJUDGED:
        yield f"It leaves {unjudged:.0%} of the labelled work unjudged."
    if (sd := _estimate(row["repeat"] and row["repeat"]["sd"])) > repeat_limit:
        yield (
            f"It is noisy: the same session's score varies by {sd:.2f} SD from one grading to the "
            f"next, and the limit is {repeat_limit:g}."
        )
    failed = (name for name, own in row["probes"].items() if own["outcome"] == "failed")
    for family in dict.fromkeys(map(family_of, failed)):
        yield f"It fails the probe {family}."
    for by, dimension in row["by"].items():
        for group, own in dimension["groups"].items():
            if own["verdict"] == "under_scored":
                yield f"It under-scores the group {group} ({by})."


def ranked(rows: Sequence[Row], leading: str, labels: int, repeat_limit: float) -> list[Row]:
    """In the same order, each with its `rank`, `problems` and `reason`.

    Those with no problem come first, and those that are blind come last. Accuracy decides the rest.
    """
    blind = [list(blindness(row, leading)) for row in rows]
    flawed = [list(flaws(row, labels, repeat_limit)) for row in rows]
    order = sorted(
        range(len(rows)),
        key=lambda n: (bool(blind[n]), bool(flawed[n]), -_estimate(rows[n]["accuracy"][leading])),
    )
    found: list[Row] = []
    for place, row in enumerate(rows):
        problems = blind[place] + flawed[place]
        figure = written(row["accuracy"][leading])
        sound = f"Its {FIGURE_NAMES[leading]} is {figure}, and no fault showed in this run."
        about = {"rank": order.index(place) + 1, "problems": problems}
        found.append({**row, **about, "reason": " ".join(problems) or sound})
    return found


def recommendation(rows: Sequence[Row], baselines: Sequence[Row]) -> dict[str, Any]:
    """The `grader` to use, or None, and the `text` that says why."""
    best, *others = sorted(rows, key=lambda row: row["rank"])
    name, differences = best["name"], best["differences"]
    if best["problems"]:
        nearest = f"The nearest is {name}. " if others else ""
        return {"grader": None, "text": f"No grader can be recommended. {nearest}{best['reason']}"}
    if better := [row["name"] for row in baselines if _is_below(differences.get(row["name"]))]:
        beaten = f"The baseline “{better[0]}” is more accurate than {name}."
        return {"grader": None, "text": f"No grader can be recommended. {beaten}"}
    said = [f"Use {name}." if others else f"{name} is fit to try.", _in_plain_words(best)]
    if month := best["cost_per_month"]:
        said.append(f"It would cost about {money(month)} a month.")
    said += [
        f"It is not surely more accurate than {row['name']}{_saving(best, row)}."
        for row in others
        if not row["problems"] and not _is_above(differences[row["name"]])
    ]
    unbeaten = [
        f"“{row['name']}”"
        for row in baselines
        if (difference := differences.get(row["name"])) and not _is_above(difference)
    ]
    if unbeaten:
        said.append(f"It is not shown to beat the baseline {' or '.join(unbeaten)}.")
    if (qwk := best["accuracy"].get("qwk")) and qwk["high"] < best["accuracy"]["r"]["low"]:
        said.append(
            f"Its scores are off the labels' scale (QWK {qwk['estimate']:.2f}), so calibrate it."
        )
    return {"grader": name, "text": " ".join([*said, *_unshown(best)])}


def _in_plain_words(row: Row) -> str:
    if auc := row["accuracy"].get("auc"):
        return f"It scores better work above worse {written(auc, '.0%')} of the time."
    return f"Its scores follow the labels with a correlation of {written(row['accuracy']['r'])}."


def _unshown(row: Row) -> Iterator[str]:
    """Finding no fault must not read as fairness."""
    verdicts = {own["verdict"] for by in row["by"].values() for own in by["groups"].values()}
    outcomes = {own["outcome"] for own in row["probes"].values()}
    lacks = []
    if verdicts != {"within_tolerance"}:
        lacks.append("not every group is cleared" if verdicts else "no groups were compared")
    if outcomes != {"passed"}:
        lacks.append("the probes have too little evidence" if outcomes else "no probe was run")
    if lacks:
        yield f"This does not show that it is fair, as {' and '.join(lacks)}."


def _saving(best: Row, other: Row) -> str:
    ours, theirs = best["cost_per_month"], other["cost_per_month"]
    if ours is None or theirs is None or theirs >= ours:
        return ""
    return f", which costs {money(ours - theirs)} a month less"


def _estimate(figure: Row | None) -> float:
    return float(figure["estimate"]) if figure else 0.0


def _is_above(difference: Row | None) -> bool:
    return bool(difference and difference["low"] > 0)


def _is_below(difference: Row | None) -> bool:
    return bool(difference and difference["high"] < 0)
