"""One audit, from request to output."""

import json
import math
from pathlib import Path
from typing import Any

from evenhand.errors import InputError
from evenhand.fairness.sentences import overall_verdict
from evenhand.stats.sequences import GAP_VERDICTS
from evenhand_cli.audit.analysis import Audit
from evenhand_cli.audit.request import Request


def run(request: Request, *, as_json: bool, html: Path | None) -> bool:
    """Report, and tell whether any grader has a gap."""
    if html and html.exists() and request.file.exists() and html.samefile(request.file):
        raise InputError(f"--html would overwrite {request.file}, the table itself.")
    audit = Audit(request)
    report = _finite(audit.report())
    if html:
        from evenhand.spreadsheets.writing import replacing
        from evenhand_cli.audit.page import page

        with replacing(html) as file:
            file.write(page(audit, report).encode(errors="replace"))
    if as_json:
        print(json.dumps(report, indent=2, allow_nan=False))
    else:
        from evenhand_cli.audit.printing import show_report

        show_report(report)
    if html:
        from evenhand_cli.terminal import notes, plain

        notes.print(f"Wrote {plain(html)}")
    reports = [report, *report.get("graders", {}).values()]
    return any(overall_verdict(one) in GAP_VERDICTS for one in reports)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
