"""The classic analysis as tables, with what it does and does not show."""

from collections.abc import Mapping
from typing import Any

from evenhand.auditing.tables import NONE, p_value
from evenhand.document import Block, Section, Table
from evenhand.fairness.sentences import counted, interval, listed, signed
from evenhand.html.pages import number

Json = Mapping[str, Any]

_ALPHA = 0.05
_TESTS = {
    "shapiro_wilk": ("Shapiro-Wilk, residuals", "W = {w:.3f}"),
    "anova": ("ANOVA, after Box-Cox", "F({df_between}, {df_within}) = {f:.3f}"),
    "anova_untransformed": ("ANOVA, untransformed", "F({df_between}, {df_within}) = {f:.3f}"),
    "welch": ("Welch", "F({df_between}, {df_within:.1f}) = {f:.3f}"),
    "kruskal_wallis": ("Kruskal-Wallis", "H({df}) = {h:.3f}"),
}


def section(report: Json) -> Section:
    blocks: list[Block] = [
        "These are valid for one look at a finished sample. They do not decide the verdicts."
    ]
    for by, analysis in report["classic"].items():
        tables = (
            _tests(by, analysis),
            _tukey(by, analysis),
            _equivalence(by, analysis, report["tolerance"]),
            _matched(by, analysis),
        )
        blocks += [table for table in tables if table.rows]
    return Section("Classic tests", blocks)


def _tests(by: str, analysis: Json) -> Table:
    rows = [
        [title, form.format_map(test), p_value(test["p"])] if test else [title, NONE, NONE]
        for key, (title, form) in _TESTS.items()
        for test in [analysis[key]]
    ]
    said = [f"These test score minus reference, for {counted(analysis['students'], 'student')}."]
    if analysis["shift"] is not None:
        said[0] += (
            f" It was shifted by {analysis['shift']:.4g} for Box-Cox, "
            f"whose lambda is {analysis['box_cox_lambda']:.3f}."
        )
    if (test := analysis["anova"]) and test["p"] < _ALPHA:
        said.append(
            "The groups differ. Alone that does not show bias: a grader that regresses to the "
            "mean does this whenever groups differ in ability."
        )
    elif test:
        said.append("The ANOVA found no difference, which does not show that there is none.")
    if (test := analysis["shapiro_wilk"]) and test["p"] < _ALPHA:
        said.append("The residuals are not normal, so give Kruskal-Wallis more weight.")
    return Table(f"Classic tests by {by}", ["Test", "Statistic", "p"], rows, said)


def _tukey(by: str, analysis: Json) -> Table:
    rows = [
        [
            pair["first"],
            pair["second"],
            "{difference:+.3g} ({low:+.3g} to {high:+.3g})".format_map(pair),
            p_value(pair["p"]),
        ]
        for pair in analysis["tukey"]
    ]
    return Table(f"Tukey HSD by {by}", ["Group", "Minus", "On the Box-Cox scale", "p"], rows)


def _equivalence(by: str, analysis: Json, tolerance: float) -> Table:
    tests = {name: g["equivalence"] for name, g in analysis["groups"].items() if g["equivalence"]}
    rows = [
        [
            name,
            signed(test["difference"]),
            p_value(test["tost_p"]),
            _chance(test["probability_equivalent"]),
            number(test["detectable_gap"]),
        ]
        for name, test in tests.items()
    ]
    alike = [name for name, test in tests.items() if test["equivalent"]]
    said = [
        (
            f"TOST shows a raw gap within {tolerance:g} SD for {listed(alike) or 'no group'}. "
            "A gap below the detectable one would be missed more than one time in five."
        )
    ]
    columns = ["Group", "Raw gap", "TOST p", "Chance equivalent", "Detectable gap"]
    return Table(f"Equivalence by {by}", columns, rows, said)


def _matched(by: str, analysis: Json) -> Table:
    rows = []
    for name, group in analysis["groups"].items():
        if test := group["matched"]:
            figures = [NONE] * 3
            if test["difference"] is not None:
                figures = [
                    f"{signed(test['difference'])} ({interval(test)})",
                    p_value(test["p"]),
                    "{imbalance_before:.2f} to {imbalance_after:.2f}".format_map(test),
                ]
            rows.append([name, f"{test['pairs']:,}", f"{test['unmatched']:,}", *figures])
    columns = ["Group", "Pairs", "Unmatched", "Raw gap", "p", "Imbalance"]
    said = ["Imbalance is the covariates' largest difference in SD, before and after matching."]
    return Table(f"Matched pairs by {by}", columns, rows, said)


def _chance(probability: float) -> str:
    shown = f"{probability:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(shown, shown)
