"""The monitor's page, drawn from the published figures."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from evenhand.assessment import OUR_GRADER
from evenhand.auditing import plain
from evenhand.auditing.findings import WordedFinding
from evenhand.auditing.inexact import RoundedDown, as_rounded
from evenhand.html.pages import render
from evenhand.probes.evidence import ProbeStatus
from evenhand.service.navigation import Place
from evenhand.store.pause import Hold
from evenhand_monitor.analyses.gaps.trend import GapTrend
from evenhand_monitor.analyses.marks.report import MarksReport
from evenhand_monitor.pages import marks
from evenhand_monitor.pages.incidents import IncidentCard
from evenhand_monitor.pages.overview import GraderFigures, findings_of, overview
from evenhand_monitor.publishing.gaps import LabelledGaps
from evenhand_monitor.records.incidents import is_outside
from evenhand_monitor.records.queues import QueueSnapshot

_AUDITS_FLAG = re.compile(r"--[a-z-]+, ")


@dataclass(frozen=True)
class Figures:
    """What is published about every grader. The metrics are made from the same objects."""

    gaps: LabelledGaps
    tolerance: float
    probes: Mapping[str, Sequence[ProbeStatus]]
    marks: Mapping[str, MarksReport]
    marks_given: int
    marks_passed_over: int
    queues: QueueSnapshot | None

    def of(self, grader: str) -> GraderFigures:
        marked = self.marks.get(grader, MarksReport())
        totals = {"given": self.marks_given, "passed_over": self.marks_passed_over}
        return GraderFigures(
            report=as_rounded(self.gaps.reports.get(grader)),
            probes=self.probes.get(grader, ()),
            marks=marked.model_copy(update=totals),
            omitted={by: count for (of, by), count in self.gaps.omitted.items() if of == grader},
        )

    def findings(self) -> dict[str, list[WordedFinding]]:
        """By grader. The gravest finding comes first, or else one at work; a candidate is last."""
        probed = (grader for grader, own in self.probes.items() if own)
        graders = {name: self.of(name) for name in {*self.gaps.reports, *probed} or [OUR_GRADER]}
        found = {name: findings_of(own) for name, own in graders.items()}

        def order(name: str) -> tuple[object, ...]:
            gravest = [finding.rank for finding in found[name][:1]]
            idle, in_shadow = not graders[name].sessions, name in self.gaps.shadows
            return in_shadow, not gravest, gravest, idle, name != OUR_GRADER, name

        return {name: found[name] for name in sorted(found, key=order)}

    def grader_to_show(self, asked: str | None) -> str:
        """The one that was asked for, if it is known, or else the first of `findings`."""
        graders = self.findings()
        return asked if asked and asked in (*graders, OUR_GRADER) else next(iter(graders))


@dataclass(frozen=True)
class StoredParts:
    """The parts of the page that are read from the store. They are left out while it is away."""

    incidents: Sequence[IncidentCard] = ()
    versions: str = ""
    trend: GapTrend | None = None
    pauses: Sequence[Hold] | None = None


def page(
    figures: Figures, asked: str | None, stored: StoredParts, navigation: Sequence[Place]
) -> str:
    grader = figures.grader_to_show(asked)
    own, gaps, queues = figures.of(grader), figures.gaps, figures.queues
    if stored.pauses is None:
        paused = ["all sessions"] if queues and queues.paused_since else []
    else:
        paused = [str(hold.scope) for hold in stored.pauses]
    view, in_shadow = overview(own, figures.tolerance, stored.trend), grader in gaps.shadows
    outside = is_outside(grader) and not in_shadow
    about = [_incidents_of(finding, stored.incidents) for finding in view.findings]
    told = {card.id for cards in about for card in cards}
    return render(
        __package__,
        "monitor.html",
        grader=grader,
        unknown=asked if asked != grader else None,
        graders=figures.findings(),
        report=own.report or {},
        sessions=RoundedDown(own.sessions),
        notes=[_AUDITS_FLAG.sub("", note) for note in own.report["notes"]] if own.report else [],
        compared=RoundedDown(own.report["used"] if own.report else 0),
        in_shadow=in_shadow,
        outside=outside,
        updated=gaps.taken_at and datetime.fromtimestamp(gaps.taken_at, UTC),
        unwatched=sum(gaps.unwatched.values()),
        paused=paused,
        queued=queues and sum(backlog.messages for backlog in queues.backlogs.values()),
        dead_letters=queues and queues.dead.total(),
        view=view,
        findings=list(zip(view.findings, about, strict=True)),
        unfinished=[card for card in stored.incidents if card.next_step and card.id not in told],
        tolerance=figures.tolerance,
        marks=marks.section(own.marks, figures.tolerance, navigation),
        plain=plain,
        navigation=navigation,
        incidents=stored.incidents,
        versions="" if outside else stored.versions,
        trend=stored.trend,
    )


def _incidents_of(finding: WordedFinding, cards: Sequence[IncidentCard]) -> list[IncidentCard]:
    if finding.kind != "under_scored":
        return []
    about = [card for card in cards if card.by == finding.by and card.group in finding.groups]
    return [card for card in about if not card.ending]
