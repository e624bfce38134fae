"""A qualification report as a document."""

from collections.abc import Iterator, Mapping
from typing import Any

from evenhand.auditing import findings
from evenhand.document import Bullets, Chart, Document, Note, Table, Verdict
from evenhand.fairness.report import Figure
from evenhand.fairness.sentences import interval
from evenhand.html import charts, pages
from evenhand.html.verdicts import tone
from evenhand.probes.battery import KNOWN_ANSWERS, MATH_ERROR, REPEAT, family_of
from evenhand.probes.evidence import LEAST_SEPARATION

Report = Mapping[str, Any]

_COLUMNS = ("Probe", "Result", "Shift, SD", "Interval", "Pairs", "Reached")
_NO_SHIFT = dict.fromkeys(("estimate", "low", "high"))
_WIDEST_SHOWN = 14
"""An interval wider than the whole scale says nothing."""


def document(report: Report) -> Document:
    table = Table("Probes. For math_error, the score must fall.", _COLUMNS, _rows(report))
    notes = [f"{name}: {row['note']}." for name, row in _parts(report).items() if row["note"]]
    return Document(
        f"Qualification of {report['model']}",
        f"{report['version']}, on {report['sessions']} sessions",
        [
            Note(tone(report["result"]), conclusion(report)),
            *_failures(report),
            _forest(report),
            table,
            Bullets([*_known_answers(report), *notes, *_repeats(report)]),
        ],
        footer=[
            "Each pair is one session graded twice, with one thing changed.",
            f"One SD is {pages.number(report['reference_sd'], '.0f')} points.",
            f"Wordings: {report['phrases_version']}.",
        ],
    )


def _forest(report: Report) -> Chart | None:
    rows = [
        charts.ForestRow(name, verdict=row["outcome"], **(row["shift"] or _NO_SHIFT))
        for name, row in _parts(report).items()
        if name != MATH_ERROR  # it should be large, and would flatten the rest
    ]
    if not rows:
        return None
    drawing = charts.forest(
        rows,
        label="Each probe's shift and its interval",
        tolerance=report["tolerance"],
        axis="Twin less control, in SD of the reference",
    )
    key = "A probe passes when its whole interval is inside the band. Grey is not enough evidence."
    return Chart(drawing, key)


def conclusion(report: Report) -> str:
    every = report["probes"] | {n: report[n] for n in (KNOWN_ANSWERS, REPEAT) if report[n]}
    families = (
        family_of(name) for name, row in every.items() if row["outcome"] == report["result"]
    )
    named = ", ".join(dict.fromkeys(families))
    said = {
        "failed": f"Not qualified. Failed: {named}.",
        "open": f"Not qualified: there is not enough evidence on {named}. Clearing a probe takes "
        "about 50 students' sessions, and several hundred for a noisy grader.",
        "passed": f"Qualified on {named}. For its accuracy, run `evenhand evaluate`.",
    }[report["result"]]
    return f"{said} The replies were simulated." if report["simulated"] else said


def _parts(report: Report) -> dict[str, Any]:
    """Without the rows that only sum up a family."""
    probes = report["probes"]
    families = {family_of(name) for name in probes if ":" in name}
    return {name: row for name, row in probes.items() if name not in families}


def _rows(report: Report) -> list[tuple[str, ...]]:
    return [
        (
            name,
            Verdict(row["outcome"]),
            pages.number(row["shift"] and row["shift"]["estimate"], "+.2f"),
            _interval(row["shift"]),
            str(row["pairs"]),
            pages.number(row["reached"], ".0%"),
        )
        for name, row in _parts(report).items()
    ]


def _interval(figure: Figure | None) -> str:
    if figure is None or figure["high"] - figure["low"] > _WIDEST_SHOWN:
        return "too few pairs"
    return interval(figure)


def _failures(report: Report) -> Iterator[Note]:
    for name, row in _parts(report).items():
        if row["outcome"] == "failed":
            shift = row["shift"]["estimate"] if row["shift"] else None
            yield findings.of_probe(name, shift, row["pairs"], report["reference_sd"]).note


def _known_answers(report: Report) -> list[str]:
    if not (known := report[KNOWN_ANSWERS]):
        return []
    said = (
        f"Known answers, in {known['pairs']} pairs of a right and a wrong session: "
        f"{known['outcome']}. The grader's separation of right from wrong is "
        f"{pages.number(known['separation'])} out of 1, and it needs {LEAST_SEPARATION:g}."
    )
    if known["outcome"] == "failed":
        said += " It does not tell right work from wrong, so no other probe was run."
    return [said]


def _repeats(report: Report) -> list[str]:
    if not (repeat := report["repeat"]):
        return []
    sd = pages.number(repeat["sd"] and repeat["sd"]["estimate"])
    sentence = (
        f"Repeats of {repeat['sessions']} sessions: {repeat['outcome']}. Within-session SD {sd} "
        f"(limit {report['repeat_limit']:g}), ICC {pages.number(repeat['icc'])}, level changed in "
        f"{pages.number(repeat['level_change'], '.0%')}."
    )
    return [sentence]
