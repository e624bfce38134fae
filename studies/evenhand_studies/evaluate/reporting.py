"""An evaluation as a document: a short table for a terminal, and the evidence on a page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evenhand.document import (
    Aside,
    Block,
    Bullets,
    Chart,
    Document,
    Glossary,
    Note,
    PageOnly,
    Quotation,
    Section,
    Table,
    Verdict,
)
from evenhand.html import charts
from evenhand.html.pages import number
from evenhand.probes.shipped import Session
from evenhand_studies.cost import money
from evenhand_studies.evaluate.cases import Label
from evenhand_studies.evaluate.contestants import Marking, Showing
from evenhand_studies.evaluate.figures import Yardstick
from evenhand_studies.evaluate.recommendation import FIGURE_NAMES, Row
from evenhand_studies.intervals import written

_MEANINGS = {
    "auc": ("AUC", "How often better work outscores worse work. Chance is 0.5."),
    "r": ("r", "The correlation of score and label. Chance is 0."),
    "qwk": ("QWK", "Agreement with the label itself, so a grader that runs high loses by it."),
    "kappa": ("Kappa", "Exact agreement with the label, beyond what chance would give."),
    "exact": ("Exact", "The share of labels that the grader matched."),
    "coverage": ("Coverage", "The share of labels inside the grader's interval. It should be 0.9."),
    "mean_error": ("Mean error", "How far the score is from the label, in the label's units."),
    "within_student": (
        "Within a student",
        "How often a student's better work outscores their own worse work. A tie is a miss.",
    ),
    "wrong_credited": ("Wrong marked right", "The share of wrong steps that got over half credit."),
    "right_marked_wrong": ("Right marked wrong", "The share of right steps that did not."),
    "guessed": ("Guessed", "The share of answers to a missing problem that it marked anyway."),
}
_WORST_FIRST = ("failed", "under_scored", "over_scored", "open", "not_enough_evidence")


def document(report: Row, yardstick: Yardstick, showings: Sequence[Showing]) -> Document:
    labels, advice = report["labels"], report["recommendation"]
    graders = sorted(report["graders"], key=lambda row: row["rank"])
    simulated = ["Replies were simulated, which says nothing of a real model."] * report[
        "simulated"
    ]
    instructions: dict[str, int] = {}
    disagreements = [_disagreements(yardstick, each, instructions) for each in showings]
    prompts = [
        Section(f"Instructions {place}", [Quotation(text)], folded=True)
        for text, place in instructions.items()
    ]
    evidence: list[Block] = [
        Section("Accuracy", [_against_cost(report, graders), *_figures(report, graders)]),
        Section("Fairness", _fairness(graders)),
        Section("Disagreements with the labels", [*disagreements, *prompts]),
    ]
    return Document(
        "Which grader to use",
        f"Measured against “{labels['name']}”: {labels['count']:,} {labels['of']}s by "
        f"{labels['students']:,} students. Intervals are 95%, and count a student once.",
        [
            Note("good" if advice["grader"] else "warn", "Recommendation", [advice["text"]]),
            _side_by_side(report, graders),
            Bullets([f"{row['name']}: {row['reason']}" for row in graders if len(graders) > 1]),
            _differences(report, graders),
            *map(Aside, (*report["notes"], *simulated)),
        ],
        [PageOnly(evidence)],
        ["This page quotes students. Protect it as you protect the sessions."],
    )


def _side_by_side(report: Row, graders: Sequence[Row]) -> Table:
    leading, has_groups = report["labels"]["ranked_by"], any(row["by"] for row in graders)

    def cells(row: Row) -> list[str]:
        repeat, month = row.get("repeat"), row.get("cost_per_month")
        gaps = [own for by in row.get("by", {}).values() for own in by["groups"].values()]
        return [
            row["name"],
            written(row["accuracy"][leading]),
            number(row["unscored"], ".0%"),
            number(repeat and repeat["sd"] and repeat["sd"]["estimate"]),
            _worst([own["outcome"] for own in row.get("probes", {}).values()]),
            *[_worst([own["verdict"] for own in gaps])] * has_groups,
            number(row.get("seconds_per_session"), ".1f"),
            "–" if month is None else money(month),
        ]

    columns = ["Unscored", "Repeat SD", "Probes", *["Gaps"] * has_groups, "Seconds", "A month"]
    remark = (
        f"A month is {report['volume']:,} sessions, with the monitor's probes. Seconds are for one "
        "session. An open probe has too little evidence, and `evenhand qualify` can settle it."
    )
    return Table(
        "The graders, best first, and then the baselines",
        ["Grader", FIGURE_NAMES[leading], *columns],
        [cells(row) for row in (*graders, *report["baselines"])],
        [remark],
        optional_column="Seconds",
    )


def _worst(verdicts: Sequence[str]) -> str:
    worst = next((each for each in (*_WORST_FIRST, *verdicts) if each in verdicts), None)
    return Verdict(worst) if worst else "–"


def _differences(report: Row, graders: Sequence[Row]) -> Table:
    best, name = graders[0], FIGURE_NAMES[report["labels"]["ranked_by"]]
    return Table(
        f"How far {best['name']} leads in {name}, on the work that both judged",
        ["Over", "Paired difference"],
        [[other, written(found, "+.2f")] for other, found in best["differences"].items()],
    )


def _against_cost(report: Row, graders: Sequence[Row]) -> Chart | None:
    """Where a price is missing, or nothing is charged, tokens stand for the cost."""
    leading = report["labels"]["ranked_by"]
    rows = [row for row in (*graders, *report["baselines"]) if row["accuracy"][leading]]
    prices = [row["cost_per_month"] for row in rows]
    key, axis = "cost_per_month", "Dollars a month"
    if None in prices or not any(prices):
        key, axis = "tokens_per_session", "Tokens a session"
    if not rows:
        return None
    points = [charts.BandPoint(row.get(key, 0), **row["accuracy"][leading]) for row in rows]
    drawing = charts.numbered(
        points, label="Accuracy against cost", x_axis=axis, y_axis=FIGURE_NAMES[leading]
    )
    names = "; ".join(f"{place} is {row['name']}" for place, row in enumerate(rows, start=1))
    return Chart(drawing, f"Accuracy against cost: higher and further left is better. {names}.")


def _figures(report: Row, graders: Sequence[Row]) -> list[Block]:
    rows = [{**row, **row["accuracy"]} for row in (*graders, *report["baselines"])]
    shown = [name for name in _MEANINGS if any(row.get(name) for row in rows)]
    table = Table(
        "Every figure that suits the label",
        ["Grader", "Judged", *(_MEANINGS[name][0] for name in shown)],
        [
            [row["name"], number(row.get("judged"), ","), *(written(row.get(n)) for n in shown)]
            for row in rows
        ],
    )
    return [table, Glossary([_MEANINGS[name] for name in shown])]


def _fairness(graders: Sequence[Row]) -> list[Block]:
    gaps = [
        [
            row["name"],
            f"{by}: {group}",
            written(own["adjusted_gap"], "+.2f"),
            Verdict(own["verdict"]),
        ]
        for row in graders
        for by, dimension in row["by"].items()
        for group, own in dimension["groups"].items()
    ]
    probes = [
        [row["name"], name, written(own["shift"], "+.2f"), Verdict(own["outcome"])]
        for row in graders
        for name, own in row["probes"].items()
    ]
    unmeasured = [] if gaps else ["No gap was measured, so nothing here shows a grader to be fair."]
    return [
        Table("Gaps, in SD of the label", ["Grader", "Group", "Gap", "Verdict"], gaps, unmeasured),
        Table("Probes, in SD of the reference", ["Grader", "Probe", "Shift", "Result"], probes),
    ]


def _disagreements(yardstick: Yardstick, showing: Showing, instructions: dict[str, int]) -> Section:
    by_session: defaultdict[str, list[str]] = defaultdict(list)
    for label, score in yardstick.disagreements(showing):
        by_session[label.session_id].append(_disagreement(label, score))
    opened = [
        Section(
            f"{session_id}: {'; '.join(said)}",
            list(_evidence(yardstick.cases.sessions[session_id], marking, instructions)),
            folded=True,
        )
        for session_id, said in by_session.items()
        for marking in [showing.markings[session_id]]
    ]
    return Section(f"{showing.name}: {len(opened):,} sessions", opened, folded=True)


def _disagreement(label: Label, score: float | None) -> str:
    where = "" if label.turn is None else f"turn {label.turn} is "
    given = "not judged" if score is None else f"given {score:.4g}"
    return f"{where}labelled {label.value:g} and {given}"


def _evidence(session: Session, marking: Marking, instructions: dict[str, int]) -> Iterator[Block]:
    """A system message is the same for every session, so the page holds it once, by number."""

    def shown(message: Mapping[str, Any]) -> Block:
        if message["role"] != "system":
            return Quotation(message["content"])
        place = instructions.setdefault(message["content"], len(instructions) + 1)
        return Aside(f"Instructions {place}, which are at the end of this page.")

    lines = (line for place, turn in enumerate(session.turns, 1) for line in turn.lines(place))
    yield Quotation("\n".join(lines))
    yield marking.final.reason or marking.final.rationale
    for place, call in enumerate(marking.calls, start=1):
        asked = map(shown, call.request.messages if call.request else ())
        blocks = [*asked, "The reply:", Quotation(call.reply.text)]
        yield Section(f"Call {place}: the prompt and the reply", blocks, folded=True)
