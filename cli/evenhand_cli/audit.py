"""Running an audit, and printing or writing its report."""

import json
from pathlib import Path

from evenhand import terminal
from evenhand.auditing import reporting
from evenhand.auditing.analysis import Audit, finite
from evenhand.auditing.request import Request
from evenhand.errors import InputError
from evenhand.fairness.sentences import overall_verdict
from evenhand.html import pages
from evenhand.stats.sequences import GAP_VERDICTS


def run(request: Request, *, as_json: bool, html: Path | None) -> bool:
    """Report, and tell whether any grader has a gap."""
    if html and html.exists() and request.file.exists() and html.samefile(request.file):
        raise InputError(f"--html would overwrite {request.file}, the table itself.")
    with terminal.working("Auditing"):
        audit = Audit(request)
        report = finite(audit.report())
        document = reporting.document(audit, report, with_row_charts=html is not None)
    if html:
        pages.write(document, html)
    if as_json:
        print(json.dumps(report, indent=2, allow_nan=False))
    else:
        terminal.show(document)
    if html:
        terminal.notes.print(f"Wrote {terminal.plain(html)}")
    reports = [report, *report.get("graders", {}).values()]
    return any(overall_verdict(one) in GAP_VERDICTS for one in reports)
