"""For the equity lead: whether any group is being wronged, and how sure that is."""

from grafana_foundation_sdk.builders.dashboard import Dashboard

from deploy.generate.dashboards import layout, panels

_CHOSEN = 'grader="$grader", by="$by"'
_ADJUSTED = f'{_CHOSEN}, stage="final", kind="adjusted"'
_SHAPE_FOUND = f"evenhand_gap_shape_found{{{_CHOSEN}}}"
_VERDICT = panels.coded("evenhand_gap_verdict", _CHOSEN, "group", panels.GAP_VERDICTS)


def dashboard() -> Dashboard:
    variables = [
        layout.grader(),
        layout.variable("by", "Groups by", 'evenhand_gap_verdict{grader="$grader"}'),
        layout.variable("group", "Group", f"evenhand_gap_verdict{{{_CHOSEN}}}", every=True),
    ]
    rows = {"Verdicts": _verdicts(), "Gaps over time": _gaps(), "Evidence so far": _evidence()}
    rows["Blind marks"] = _marks()
    return layout.dashboard("Fairness", "30d", variables, rows)


def _by_group(metric: str, matchers: str = _CHOSEN) -> str:
    return f"max by (group) (evenhand_{metric}{{{matchers}}})"


def _rounded_gap(bound: str, matchers: str = _ADJUSTED) -> str:
    gap = _by_group("gap_sd", f'{matchers}, bound="{bound}"')
    return f"round({gap}, 0.01)"


def _verdicts() -> list[object]:
    return [
        panels.note(
            "How to read this",
            "A **gap** is how far the grader scores a group above (+) or below (−) other students "
            "of equal ability, in standard deviations of the test. **Red** and **orange** are "
            "gaps that chance does not explain. **Green** means that any gap is surely smaller "
            "than the tolerance. **Grey** means that nobody knows yet: it does not mean fair.",
        ),
        panels.verdicts(
            "Verdict per group",
            "Each group against everyone else, now. Grey is not a pass.",
            _VERDICT,
            "{{group}}",
        ),
        panels.history(
            "Verdicts over time",
            "When each verdict began. A blank stretch means that the monitor was not reporting.",
            _VERDICT,
            "{{group}}",
        ),
        panels.listing(
            "Gaps now",
            "The true gap lies between Low and High. The raw gap ignores that graders pull scores "
            "towards the mean, so verdicts do not rest on it. A group can be flagged with a small "
            "gap here if the bias began recently, or under the previous version.",
            "group",
            {
                "Verdict": _VERDICT,
                "Gap": _rounded_gap("estimate"),
                "Low": _rounded_gap("low"),
                "High": _rounded_gap("high"),
                "Raw gap": _rounded_gap("estimate", f'{_CHOSEN}, stage="final", kind="raw"'),
                "Students": _by_group("group_students"),
            },
        ).height(8),
        panels.lines(
            "Harm that leaves a group's mean alone",
            "1 where a group is wronged in its slope, spread, bottom or top. 0 is not a pass.",
            {"{{group}}, {{shape}}": f"max by (group, shape) ({_SHAPE_FOUND})"},
        ),
    ]


def _gaps() -> list[object]:
    each = panels.interval(
        "$group",
        "The line is the gap and the shading its interval, which is valid however often you look. "
        "A group is cleared once all the shading lies between the dashed lines.",
        "evenhand_gap_sd",
        f'{_ADJUSTED}, group=~"$group"',
        tolerance="evenhand_gap_tolerance_sd",
    )
    stages = f'{_CHOSEN}, kind="adjusted", bound="estimate"'
    return [
        each.repeat("group").repeat_direction("h").max_per_row(3).span(24),
        panels.interval(
            "Widest gap between two groups",
            "Harm to several groups at once looks small against everyone else, and shows here.",
            "evenhand_widest_gap_sd",
            _CHOSEN,
        ).span(12),
        panels.lines(
            "Before and after the critic",
            "The gap in drafts and in final scores. The critic helps if final is nearer to 0.",
            {"{{group}}, {{stage}}": f"max by (group, stage) (evenhand_gap_sd{{{stages}}})"},
        ),
    ]


def _marks() -> list[object]:
    return [
        panels.verdicts(
            "Verdict against blind marks",
            "A second reference, never mixed with the tests. A marker can share the grader's bias.",
            panels.coded("evenhand_marks_verdict", _CHOSEN, "group", panels.GAP_VERDICTS),
            "{{group}}",
        ),
        panels.figures(
            "Marks still needed",
            "Roughly how many more sessions, of all groups, each open verdict needs marked.",
            {"{{group}}": _by_group("marks_needed")},
        ),
        panels.lines(
            "Marks given and waiting",
            "A queue that only grows means that more is drawn than the markers can get to.",
            {
                "Given": 'max(evenhand_marks_given{kind="all"})',
                "Waiting": "max(evenhand_blind_queue)",
            },
        ),
    ]


def _evidence() -> list[object]:
    lost = "evenhand_group_outcome"
    return [
        panels.lines(
            "Students compared",
            "Students with a score, a group and a recent test. A flat line means that no new "
            "evidence is arriving.",
            {"{{group}}": _by_group("group_students")},
        ).span(8),
        panels.figures(
            "Students still needed",
            "A rough estimate, for the groups that have no verdict yet.",
            {"{{group}}": _by_group("group_students_needed")},
        )
        .span(8)
        .height(8),
        panels.lines(
            "Sessions used and left out",
            "Only `used` sessions count towards a gap. The other lines say what the rest lack.",
            {"{{state}}": 'max by (state) (evenhand_monitor_sessions{grader="$grader"})'},
        ).span(8),
        panels.verdicts(
            "Is a group's work being lost?",
            "Red if a group's sessions end unscored, ineligible or held more often than others'.",
            panels.coded(f"{lost}_verdict", _CHOSEN, "group, status", panels.FINDINGS),
            "{{group}}, {{status}}",
        ),
        panels.lines(
            "Share of sessions with no score",
            "Losing one group's sessions is bias too. The groups' lines should run together.",
            {"{{group}}, {{status}}": f"max by (group, status) ({lost}_ratio{{{_CHOSEN}}})"},
            "percentunit",
        ),
    ]
