"""An evaluation as a document: a short table for a terminal, and the evidence on a page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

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
    SideBySide,
    Table,
    Verdict,
)
from evenhand.html import charts
from evenhand.html.pages import number
from evenhand.model import Message
from evenhand.probes.battery import KNOWN_ANSWERS
from evenhand.probes.shipped import Session
from evenhand_studies.cost import money
from evenhand_studies.evaluate.cases import Label
from evenhand_studies.evaluate.contestants import Marking, Showing
from evenhand_studies.evaluate.figures import Yardstick
from evenhand_studies.evaluate.recommendation import FIGURE_NAMES, Row
from evenhand_studies.intervals import written

_MEANINGS = {
    "auc": ("AUC", ".2f", "How often better work outscores worse work. Chance is 0.5."),
    "r": ("r", ".2f", "The correlation of score and label. Chance is 0."),
    "qwk": ("QWK", ".2f", "Agreement with the label itself. A grader that runs high loses by it."),
    "kappa": ("Kappa", ".2f", "Exact agreement with the label, beyond what chance would give."),
    "exact": ("Exact", ".0%", "The labels that the grader matched."),
    "macro_f1": ("Macro-F1", ".2f", "Precision and recall together, averaged over the two labels."),
    "coverage": ("Coverage", ".0%", "The labels inside the grader's interval. It should be 90%."),
    "mean_error": ("Mean error", ".2f", "How far a score is from its label, in the label's units."),
    "within_student": (
        "Within a student",
        ".0%",
        "How often a student's better work outscores their own worse work. A tie is a miss.",
    ),
    "wrong_credited": ("Wrong marked right", ".0%", "The wrong steps that got over half credit."),
    "right_marked_wrong": ("Right marked wrong", ".0%", "The right steps that got half or less."),
    "guessed": ("Guessed", ".0%", "The answers to a missing problem that it marked anyway."),
}
_SIMULATED = "Replies were simulated, which says nothing of a real model."
_MOST_OPENED = 200
"""Sessions for each grader. Each holds its prompts, and a browser must still open the page."""
_WORST_FIRST = ("failed", "under_scored", "over_scored", "open", "not_enough_evidence")


def document(report: Row, yardstick: Yardstick, showings: Sequence[Showing]) -> Document:
    labels, advice = report["labels"], report["recommendation"]
    graders = sorted(report["graders"], key=lambda row: row["rank"])
    caveats = [Aside(_SIMULATED)] if report["simulated"] else []
    instructions: dict[str, int] = {}
    disagreements = [_disagreements(yardstick, each, instructions) for each in showings]
    prompts = [
        Section(f"Instructions {place}", [Quotation(text)], folded=True)
        for text, place in instructions.items()
    ]
    evidence: list[Block] = [
        Section("Accuracy against cost", [_against_cost(report, graders)]),
        Section("Accuracy in full", _figures(report, graders)),
        Section("Fairness", _fairness(graders)),
        Section("Disagreements with the labels", disagreements),
        Section("Instructions that the prompts share", prompts, "instructions")
        if prompts
        else None,
    ]
    tone = "good" if advice["grader"] else "warn"
    return Document(
        "Which grader to use",
        f"Measured against “{labels['name']}”: {labels['count']:,} {labels['of']}s by "
        f"{labels['students']:,} students. Intervals are 95%, and count a student once.",
        [
            Note(tone, "Recommendation", [advice["text"], *caveats]),
            _side_by_side(report, graders),
            Bullets([f"{row['name']}: {row['reason']}" for row in graders if len(graders) > 1]),
            _differences(report, graders),
            Aside(" ".join(report["notes"])) if report["notes"] else None,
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
            _worst([own["outcome"] for own in _probes(row).values()]),
            *[_worst([own["verdict"] for own in gaps])] * has_groups,
            number(row.get("seconds_per_session"), ".1f"),
            "–" if month is None else money(month),
        ]

    columns = ["Unscored", "Repeat SD", "Probes", *["Gaps"] * has_groups, "Seconds", "A month"]
    remark = (
        f"A month is {report['volume']:,} sessions, with the monitor's probes. Seconds are for one "
        "session. Repeat SD is how far a score moves when a session is graded again."
    )
    if any(own["outcome"] == "open" for row in graders for own in _probes(row).values()):
        remark += " An open probe has too little evidence, and the command qualify can settle it."
    return Table(
        "The graders, best first, and then the baselines",
        ["Grader", FIGURE_NAMES[leading], *columns],
        [cells(row) for row in (*graders, *report["baselines"])],
        [remark],
        optional_column="Seconds",
    )


def _probes(row: Row) -> dict[str, Row]:
    known = {KNOWN_ANSWERS: own} if (own := row.get(KNOWN_ANSWERS)) else {}
    return {**known, **row.get("probes", {})}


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


def _against_cost(report: Row, graders: Sequence[Row]) -> Block:
    """Where a price is missing, or nothing is charged, tokens stand for the cost."""
    leading = report["labels"]["ranked_by"]
    rows = [row for row in (*graders, *report["baselines"]) if row["accuracy"][leading]]
    if not rows:
        return "No accuracy could be measured."
    costs, unit = [row["cost_per_month"] for row in rows], "dollars a month"
    if None in costs or not any(costs):
        costs, unit = [row.get("tokens_per_session", 0) for row in rows], "tokens a session"
    points = [
        charts.BandPoint(cost, **row["accuracy"][leading])
        for cost, row in zip(costs, rows, strict=True)
    ]
    name = FIGURE_NAMES[leading]
    drawing = charts.numbered(
        points, label="Accuracy against cost", x_axis=unit.capitalize(), y_axis=name
    )
    key = [
        (f"{place}. {row['name']}", f"{name} {point.estimate:.2f}, for {point.x:,.0f} {unit}")
        for place, (row, point) in enumerate(zip(rows, points, strict=True), start=1)
    ]
    return SideBySide([Chart(drawing, "Higher and further left is better."), Glossary(key)])


def _figures(report: Row, graders: Sequence[Row]) -> list[Block]:
    """A column for each grader, as there are fewer of them than of figures."""
    rows = [{**row, **row["accuracy"]} for row in (*graders, *report["baselines"])]
    shown = {name: own for name, own in _MEANINGS.items() if any(row.get(name) for row in rows)}
    figures = [
        [title, *(written(row.get(name), form).replace(" (", "\n(") for row in rows)]
        for name, (title, form, _) in shown.items()
    ]
    table = Table(
        "Every figure that suits the label",
        ["Figure", *(row["name"] for row in rows)],
        [["Labels judged", *(number(row.get("judged"), ",") for row in rows)], *figures],
    )
    meanings = Glossary([(title, meaning) for title, _, meaning in shown.values()])
    return [table, Section("What the figures mean", [meanings], folded=True)]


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
        [row["name"], name, written(own.get("shift"), "+.2f"), Verdict(own["outcome"])]
        for row in graders
        for name, own in _probes(row).items()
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
    titles = {own: f"{own}: {'; '.join(said)}" for own, said in by_session.items()}
    blocks: list[Block] = [
        Section(
            titles[own],
            list(_evidence(yardstick.cases.sessions[own], showing.markings[own], instructions)),
            folded=True,
        )
        for own in list(titles)[:_MOST_OPENED]
    ]
    blocks.append(Bullets(list(titles.values())[_MOST_OPENED:]))
    labelled = len({label.session_id for label in yardstick.cases.labels})
    title = f"{showing.name}: in {len(titles):,} of {labelled:,} {yardstick.cases.whole}s"
    return Section(title, blocks, folded=True)


def _disagreement(label: Label, score: float | None) -> str:
    where = "" if label.turn is None else f"turn {label.turn} is "
    given = "not judged" if score is None else f"given {round(score, 2):g}"
    return f"{where}labelled {label.written or f'{label.value:g}'} and {given}"


def _evidence(session: Session, marking: Marking, instructions: dict[str, int]) -> Iterator[Block]:
    """A system message is the same for every session, so the page holds it once, by number."""

    def shown(messages: Sequence[Message]) -> Iterator[Block]:
        for message in messages:
            if message["role"] == "system":
                place = instructions.setdefault(message["content"], len(instructions) + 1)
                yield Aside(f"Instructions {place}", link="instructions")
            else:
                yield Aside("Asked:" if message["role"] == "user" else "An earlier reply:")
                yield Quotation(message["content"])

    lines = (line for place, turn in enumerate(session.turns, 1) for line in turn.lines(place))
    yield Quotation("\n".join(lines))
    if why := marking.final.reason or marking.final.rationale:
        yield f"The grader's reason: {why}"
    for place, call in enumerate(marking.calls, start=1):
        asked = shown(call.request.messages if call.request else ())
        blocks = [*asked, Aside("The reply:"), Quotation(call.reply.text)]
        yield Section(f"Call {place}: the prompt and the reply", blocks, folded=True)
