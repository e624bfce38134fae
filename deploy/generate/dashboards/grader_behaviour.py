"""For whoever owns the model and its prompt: how the grader behaves."""

from grafana_foundation_sdk.builders.dashboard import Dashboard

from deploy.generate.dashboards import layout, panels

_GRADER = 'grader="$grader"'


def dashboard() -> Dashboard:
    probe = layout.variable("probe", "Probe", f"evenhand_probe_verdict{{{_GRADER}}}", every=True)
    rows = {
        "Probes": _probes(),
        "Repeat variance": _repeats(),
        "Calibration": _calibration(),
        "Critic and versions": _changes(),
        "Each probe over time": _shifts(),
    }
    return layout.dashboard("Grader behaviour", "30d", [layout.grader(), probe], rows)


def _probes() -> list[object]:
    # For math_error a fall is the pass, so the colour follows the finding and not the direction.
    failed = f"max by (probe) (evenhand_probe_finding{{{_GRADER}}} == 1) * {panels.CODES['found']}"
    unknown = panels.coded(
        "evenhand_probe_verdict", _GRADER, "probe", ("not_enough_evidence", "stale")
    )
    decided = f"max by (probe) (evenhand_probe_verdict{{{_GRADER}}} == 1) * {panels.CODES['clear']}"
    shift = 'round(max by (probe) (evenhand_probe_shift_sd{{{}, bound="{}"}}), 0.01)'
    ran = f"max by (probe) (evenhand_probe_last_run_timestamp_seconds{{{_GRADER}}} > 0)"
    return [
        panels.listing(
            "Probes now",
            "A probe regrades a session with one thing changed. The shift, in SD, should be 0, "
            "except for math_error, where the score must fall. Grey is not a pass.",
            "probe",
            {
                "Verdict": f"{failed} or {unknown} or {decided}",
                "Shift": shift.format(_GRADER, "estimate"),
                "Low": shift.format(_GRADER, "low"),
                "High": shift.format(_GRADER, "high"),
                "Pairs": f"max by (probe) (evenhand_probe_pairs{{{_GRADER}}})",
                "Hours since it ran": f"round((time() - {ran}) / 3600, 0.1)",
            },
        ).height(14)
    ]


def _shifts() -> list[object]:
    each = panels.interval(
        "$probe",
        "The shift against a placebo twin, inside its interval. It should settle between the "
        "dashed lines; for math_error, below them.",
        "evenhand_probe_shift_sd",
        f'{_GRADER}, probe=~"$probe"',
        tolerance="evenhand_probe_tolerance_sd",
    )
    return [each.repeat("probe").repeat_direction("h").max_per_row(4).span(24)]


def _repeats() -> list[object]:
    return [
        panels.verdicts(
            "Do repeats disagree?",
            "Red if grading the same session again changes its score by too much.",
            panels.coded("evenhand_repeat_verdict", _GRADER, "grader", panels.FINDINGS),
            "Repeat variance",
        ).span(6),
        panels.lines(
            "Spread within a session",
            "The SD of scores given to one session. 0 is perfectly repeatable.",
            {"SD": f"max(evenhand_repeat_sd{{{_GRADER}}})"},
        ).span(6),
        panels.lines(
            "Repeat reliability",
            "The share of the scores' variance that is between sessions. 1 is perfect.",
            {"ICC": f"max(evenhand_repeat_icc{{{_GRADER}}})"},
        ).span(6),
        panels.lines(
            "Repeats that change the level",
            "How often a student would be shown another level for the same work.",
            {"changed": f"max(evenhand_repeat_level_change_ratio{{{_GRADER}}})"},
            "percentunit",
        ).span(6),
    ]


def _calibration() -> list[object]:
    readings = {
        "overpositivity": "Score minus test score, in SD. Above 0, students are flattered.",
        "compression": "How far the score rises for each SD of ability. 1 is right; near 0, "
        "everyone is scored alike.",
        "collapse": "The share of students who get one of the three commonest scores.",
        "drift": "How far recent scores are spread from earlier ones, from 0 (alike) to 1.",
    }
    return [
        panels.verdicts(
            "Failures of the scores as a whole",
            "Red once the whole interval, in the charts below, is past its limit.",
            panels.coded("evenhand_failure_verdict", _GRADER, "failure", panels.FINDINGS),
            "{{failure}}",
        ).height(5),
        panels.figures(
            "Agreement with test scores",
            "qwk, r and prmse are better near 1; smd and rmse near 0.",
            {"{{measure}}": f"max by (measure) (evenhand_agreement{{{_GRADER}}})"},
        ).decimals(2),
        *(
            panels.interval(
                name.capitalize(), reading, "evenhand_failure", f'{_GRADER}, failure="{name}"'
            ).span(6)
            for name, reading in readings.items()
        ),
    ]


def _changes() -> list[object]:
    return [
        panels.lines(
            "Critic's actions",
            "What the critic did with drafts, each hour. More corrections mean a worse grader; "
            "none at all may mean a critic that checks nothing.",
            {"{{action}}": "sum by (action) (increase(evenhand_critic_actions_total[1h]))"},
        ),
        panels.spans(
            "Model and version",
            "A new bar is a new model, prompt or rubric. Look here first when a figure jumps.",
            f"max by (model, version) (evenhand_grader_info{{{_GRADER}}})",
            "{{model}} {{version}}",
        ),
    ]
