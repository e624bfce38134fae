"""An audit's report, printed or written."""

import json
from pathlib import Path

from evenhand.auditing.analysis import Audit
from evenhand.auditing.request import Request
from evenhand.auditing.running import finite
from evenhand.errors import InputError
from evenhand.fairness.sentences import overall_verdict
from evenhand.stats.sequences import GAP_VERDICTS


def run(request: Request, *, as_json: bool, html: Path | None) -> bool:
    """Report, and tell whether any grader has a gap."""
    if html and html.exists() and request.file.exists() and html.samefile(request.file):
        raise InputError(f"--html would overwrite {request.file}, the table itself.")
    audit = Audit(request)
    report = finite(audit.report())
    if html:
        from evenhand.auditing.page import page
        from evenhand.spreadsheets.writing import replacing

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
