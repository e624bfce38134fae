"""The term's report as a document."""

from collections.abc import Iterator, Mapping

from evenhand.auditing import gap_charts, incident_wording, plain, tables
from evenhand.document import (
    Aside,
    Block,
    Bullets,
    Chart,
    Document,
    Glossary,
    Note,
    PageOnly,
    Section,
    SideBySide,
    Table,
    Tiles,
    Verdict,
)
from evenhand.fairness import sentences
from evenhand.html import charts
from evenhand.html.pages import day
from evenhand.html.verdicts import tone
from evenhand_monitor.analyses.term.figures import span
from evenhand_monitor.analyses.term.growth import Change, Growth, Split
from evenhand_monitor.analyses.term.report import TermReport

_OUTCOMES = {
    "raised": "Score raised",
    "now_counted": "Given a score",
    "removed": "Score removed",
    "unchanged": "Score kept",
    "lowered": "Score lowered",
    "still_not_counted": "Still no score",
    "waiting": "Still waiting",
}
_HEADLINES = {
    "within_tolerance": "Every group that could be compared was scored within the tolerance.",
    "not_enough_evidence": "There is not enough evidence to say that the grader was fair.",
    "repaired": "Some students were scored too low, and their scores have been repaired.",
}
_ROLES = {
    "first": "the scores",
    "replaced": "the scores before regrading",
    "regraded": "the scores after regrading",
}
_GROWTH_METHOD = (
    "Each student is compared only with themself, within one subject and one version of the "
    "grader. Their first and last sessions are left out, since a bad day can bring a student to "
    "tutoring, or drive them away."
)


def document(report: TermReport) -> Document:
    glossary = plain.glossary(report["versions"][-1]["fairness"]["reference_sd"])
    caution = Note("warn", blocks=[report["caution"]])
    return Document(
        f"Term report, {day(report['first'])} to {day(report['last'])}",
        f"Grader {report['grader']}: {report['sessions']:,} sessions of "
        f"{report['students']:,} students. Written on {day(report['written_at'])}.",
        [_summary(report)],
        [
            Section("Fairness", list(_fairness(report)), "fairness"),
            Section("Accuracy and cost", list(_accuracy_and_cost(report)), "accuracy"),
            Section("What was done", list(_what_was_done(report)), "done"),
            Section("Growth", [_GROWTH_METHOD, *_growth(report["growth"]), caution], "growth"),
            Section("What is still unknown", [Bullets(report["unknown"])], "unknown"),
            Section("What the words mean", [Glossary(glossary)]),
        ],
        ["Written by evenhand report. Days are in UTC. The sentences come from code, not a model."],
    )


def _summary(report: TermReport) -> SideBySide:
    found = sentences.counted(len(report["findings"]) or len(report["unrepaired"]), "finding")
    titles = [
        finding.title
        for finding in report["findings"]
        if not any(said.startswith(finding.title) for said in report["unrepaired"])
    ]
    fair = Note(
        "warn" if report["verdict"] == "repaired" else tone(report["verdict"]),
        _HEADLINES.get(report["verdict"], f"The monitor has {found} against the grader."),
        [
            Bullets([*report["unrepaired"], *titles, *report["repaired"]]),
            PageOnly([Aside("See also what is still unknown.", link="unknown")]),
        ],
    )
    grew = Note("neutral", _growth_headline(report["growth"]), [Aside(report["caution"])])
    return SideBySide(
        [Section("Was the grader fair?", [fair]), Section("Did students improve?", [grew])]
    )


def _growth_headline(growth: Growth) -> str:
    if (overall := growth["overall"]) is None:
        return "Too few students came often enough to measure growth."
    change = overall["points_a_month"]
    way = "rose" if change["low"] > 0 else "fell" if change["high"] < 0 else None
    size = f"{abs(change['estimate']):.1f} points a month"
    said = (
        f"Students' scores {way} by {size}"
        if way
        else f"No sure change in students' scores: {change['estimate']:+z.1f} points a month"
    )
    interval = f"95% interval {change['low']:+z.1f} to {change['high']:+z.1f}"
    return f"{said} ({interval}), among {sentences.counted(overall['students'], 'student')}."


def _fairness(report: TermReport) -> Iterator[Block]:
    yield from (finding.note for finding in report["findings"])
    for stretch in report["versions"]:
        own = stretch["fairness"]
        compared = {by: each for by, each in own["by"].items() if tables.listed_groups(each)}
        for by, dimension in compared.items():
            chart = Chart(gap_charts.forest(by, dimension, own["tolerance"]))
            table = tables.gaps(by, dimension, wide=True)
            yield Section(f"By {by}: {_ROLES[stretch['role']]} · {span(stretch)}", [chart, table])
        if not compared:
            yield f"{span(stretch)}: no group could be compared."
    yield Section("By period", [_months(report)])
    yield _probes(report)


def _probes(report: TermReport) -> Table:
    rows = [
        [
            probe.probe.replace("_", " "),
            plain.probe_change(probe.probe),
            f"{probe.pairs:,}",
            Verdict("not_enough_evidence" if probe.outcome == "open" else probe.outcome),
        ]
        for probe in report["probes"]
    ]
    columns = ["Probe", "What is changed", "Students", "Verdict"]
    return Table(f"Probes, as they stood on {day(report['written_at'])}", columns, rows)


def _months(report: TermReport) -> Table:
    rows = []
    for month in report["months"]:
        own = month["fairness"]
        named = [
            f"{name} ({by}): {tables.estimate(group['finding']['gap'])} SD"
            for by, dimension in own["by"].items()
            for name, group in sentences.shown_groups(dimension).items()
            if group["verdict"] == "under_scored" and group["finding"]
        ]
        verdict = Verdict(sentences.headline_verdict(own))
        counts = f"{month['sessions']:,}", f"{own['students']:,}"
        period = span(month) + f" ({_ROLES[month['role']]})" * (month["role"] != "first")
        rows.append([period, *counts, verdict, "; ".join(named)])
    columns = ["Sessions of", "Sessions", "Students compared", "Gravest verdict", "Scored too low"]
    return Table("Month by month", columns, rows)


def _accuracy_and_cost(report: TermReport) -> Iterator[str]:
    for stretch, own in zip(report["versions"], report["accuracy"], strict=True):
        which = f"{_ROLES[stretch['role']].capitalize()} ({span(stretch)})"
        if own["r"] is None or own["rmse"] is None:
            yield f"{which} could not be compared with enough test scores to know their accuracy."
        else:
            yield (
                f"{which} were typically {own['rmse']:g} points from the student's test score, "
                f"among {own['students']:,} students. Their correlation with the test was "
                f"{own['r']:.2f}, where 1 is perfect and 0 is none."
            )
    if (cost := report["cost"]) is None:
        yield "What an outside grader costs is not known here."
        return
    price = "The price is not known."
    if cost["usd"] is not None:
        price = f"That cost about ${cost['usd']:,.2f}."
    yield (
        f"Grading and regrading took {cost['calls']:,} calls to a model, not counting probes "
        f"and trials of new versions. {price}"
    )


def _what_was_done(report: TermReport) -> Iterator[Block]:
    yield Bullets(list(_versions_pauses_and_regrades(report)))
    for own in report["incidents"]:
        summary = " ".join(incident_wording.summary(own, names=False))
        log = Bullets(incident_wording.log(own, names=False))
        yield Section(incident_wording.title(own), [summary, log])
    if not report["incidents"]:
        yield "No incident is on record."
    yield Section("Students' appeals", [_appeals(report["appeals"])])


def _versions_pauses_and_regrades(report: TermReport) -> Iterator[str]:
    for stretch in report["versions"]:
        name = f"Version {stretch['version']}" if stretch["version"] else "An unnamed version"
        days = " to ".join(dict.fromkeys(map(day, (stretch["first"], stretch["last"]))))
        yield f"{name} judged {stretch['sessions']:,} sessions of {days}."
    if report["outside"]:
        yield "Evenhand can neither hold back nor regrade an outside grader's scores."
        return
    for pause in report["pauses"]:
        until = f" to {day(pause['until'])}" if pause["until"] else ", and still are"
        yield f"Scores were held back from {day(pause['since'])}{until}."
    if not report["pauses"]:
        yield "No pause is on record."
    for regrade in report["regrades"]:
        by = f" by version {regrade['version']}" if regrade["version"] else ""
        yield (
            f"From {day(regrade['began'])}, {regrade['sessions']:,} of the term's sessions were "
            f"graded again{by}."
        )
    if not report["regrades"]:
        yield "No regrade is on record."


def _appeals(counts: Mapping[str, int] | None) -> Block:
    if counts is None:
        return "Appeals against an outside grader do not come to Evenhand."
    figures = [(name, f"{counts[key]:,}") for key, name in _OUTCOMES.items() if key in counts]
    return Tiles(figures) if figures else "No student appealed a session of this term."


def _growth(growth: Growth) -> Iterator[Block]:
    """The charts are all on one axis, so that the eye can compare them."""
    if growth["overall"] is None:
        yield _growth_headline(growth)
        return
    yield Aside(
        "Figures are points a month, with a 95% interval, and the number of students is in "
        "brackets. Where two intervals overlap widely, the difference may be chance."
    )
    splits: dict[str, Split] = {
        "Overall": {"shown": {"Everyone": growth["overall"]}, "hidden": 0},
        "By subject": growth["by_subject"],
        "By amount of tutoring": growth["by_tutoring"],
        **{f"By group: {by}": split for by, split in growth["by_group"].items()},
    }
    figures = [
        change["points_a_month"] for split in splits.values() for change in split["shown"].values()
    ]
    usual = sorted(max(-f["low"], f["high"]) for f in figures)[len(figures) // 2]
    extent = 1.1 * max(1.5 * usual, *(abs(f["estimate"]) for f in figures)) or 1
    for title, split in splits.items():
        chart = _forest(title, split["shown"], extent) if split["shown"] else None
        hidden = Aside(f"Not shown: {split['hidden']} with too few students.")
        yield Section(title, [chart, hidden if split["hidden"] else None])


def _forest(title: str, changes: Mapping[str, Change], extent: float) -> Chart:
    rows = [
        charts.ForestRow(
            f"{name} ({change['students']:,})",
            **change["points_a_month"],
            verdict=None,
            remark="{estimate:+z.1f} ({low:+z.1f} to {high:+z.1f})".format_map(
                change["points_a_month"]
            ),
        )
        for name, change in changes.items()
    ]
    spoken = "; ".join(f"{row.label}: {row.remark}" for row in rows)
    return Chart(charts.forest(rows, label=f"Growth. {title}. {spoken}", limits=(-extent, extent)))
