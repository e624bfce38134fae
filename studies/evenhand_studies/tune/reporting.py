"""A finished study in words and figures, as metrics, and as a prompt file."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

from evenhand.document import (
    Aside,
    Block,
    Bullets,
    Document,
    Note,
    PageOnly,
    Quotation,
    Section,
    Table,
    Tiles,
)
from evenhand.events.study_results import MOST_FIGURES, StudyFigure, StudyRun
from evenhand_studies import plots
from evenhand_studies.findings import Findings
from evenhand_studies.intervals import figure, written
from evenhand_studies.tune.comparison import FEWEST_HELD_OUT, Change
from evenhand_studies.tune.graders import PromptFile
from evenhand_studies.tune.objective import (
    AGREEMENT,
    GAP,
    GROUP_GAP,
    HEADLINES,
    OBJECTIVE,
    SCORED,
    SHIFT,
    Key,
)
from evenhand_studies.tune.reflection import ReflectionPrompt
from evenhand_studies.tune.study import Study, TuningResult

NAMES = {
    OBJECTIVE: "Objective",
    AGREEMENT: "Agreement",
    SHIFT: "Twin shift",
    GAP: "Worst gap",
    SCORED: "Share scored",
}
_IN_A_SENTENCE = {
    AGREEMENT: "agreement with the test scores",
    SHIFT: "the shift between twins",
    GAP: "the worst group's gap",
    SCORED: "the share of sessions scored",
}
_OPENINGS = {
    "better": "The tuned prompt is better",
    "mixed": "The tuned prompt is better in one way and worse in another",
    "no_better": "The tuned prompt is no better",
    "worse": "The tuned prompt is worse",
}
_STAGES = ("before", "after")
_COLUMNS = ("Before", "After", "Change")
_TONES = {"better": "good", "mixed": "warn", "worse": "bad", "no_better": "unknown"}
_HOW_TO_READ = (
    "The search saw neither these students nor the wordings of their twins. Higher is better for "
    "the objective, agreement and the share scored; nearer to 0 is better for shifts and gaps. A "
    "dash is a figure with too little behind it."
)


def conclusion(study: Study, outcome: TuningResult) -> str:
    if not outcome.changed:
        proposals = outcome.found.proposals
        if not any(proposal.instructions for proposal in proposals):
            return (
                f"No better prompt was found: none of {len(proposals)} rounds gave a usable "
                f"proposal (last refused as: {proposals[-1].refusal}). Try another --proposer."
            )
        return "No better prompt was found: no proposal beat the starting prompt in the search."
    students, (before, after, change) = len(study.cases.held_out), outcome.changes[OBJECTIVE]
    said = f"{_OPENINGS[outcome.verdict]} on the {students} held-out students"
    if students < FEWEST_HELD_OUT or not (before and after and change):
        return f"{said}, as far as can be told: a verdict takes at least {FEWEST_HELD_OUT}."
    said += (
        f": the objective went from {before.estimate:.2f} to {after.estimate:.2f}, a change of "
        f"{written(change, '+.2f')}"
    )
    if outcome.verdict == "mixed":
        names = dict.fromkeys(_IN_A_SENTENCE[Key(key.measure)] for key in outcome.setbacks)
        return f"{said}, but {' and '.join(names)} got worse."
    return f"{said}, which may be chance." if outcome.verdict == "no_better" else f"{said}."


def details(study: Study, outcome: TuningResult) -> Iterator[str]:
    changes, fairness = outcome.changes, study.objective.fairness
    for key, name in _IN_A_SENTENCE.items():
        _, after, change = changes[key]
        if change and not change.low <= 0 <= change.high:
            way = "rose" if change.estimate > 0 else "fell"
            yield f"{name.capitalize()} {way} by {abs(change.estimate):.2f}, to {written(after)}."
    if losers := [key.subject for key in outcome.setbacks if key.subject]:
        yield f"Fewer sessions got a score in {'; '.join(losers)}."
    yield from _remaining(outcome, fairness.gap_tolerance)
    if not (agreement := changes[AGREEMENT].after) or agreement.low <= 0:
        yield "The scores do not clearly follow the test scores, so small gaps mean little."
    if changes[SHIFT].after is None:
        yield "Too few pairs of twins were scored to measure a shift. That does not mean none."
    if changes[GAP].after is None:
        yield (
            "No gap could be measured, which does not mean that there is none: that takes two "
            f"groups of {fairness.min_group_students} held-out students with scores."
        )
    if outcome.stood_in:
        yield (
            f"For {outcome.stood_in} held-out students the tuned prompt gave no score where the "
            "starting prompt gave one. The earlier result stands in, and the loss is counted."
        )
    if outcome.changed and study.paraphrases and not outcome.paraphrases:
        yield "No paraphrase could be made. Add one to the file, or `prompt_wording` stays open."


def next_step(outcome: TuningResult, file: str | None) -> str:
    if file is None:
        return "No prompt file was written."
    if outcome.verdict != "better":
        return f"The candidate is kept in {file} for the record. Nothing was promoted."
    return (
        f"Nothing was promoted. Read {file}, check it with `evenhand qualify --prompt`, and name "
        "it in EVENHAND_PROMPT_FILE to use it. Better is not the same as fair."
    )


def _remaining(outcome: TuningResult, tolerance: float) -> Iterator[str]:
    """The largest fault of each kind that clearly remains, lest "better" be read as "mended"."""
    for measure, said in (
        (SHIFT.measure, "A shift remains: twins of {} move by {} SD."),
        (GROUP_GAP, "A gap remains: for {} it is {} SD."),
    ):
        clear = [
            (abs(after.estimate), key.subject, after)
            for key, (_, after, _) in outcome.changes.items()
            if key.measure == measure and key.subject and after and after.low * after.high > 0
        ]
        if clear and max(clear)[0] >= tolerance:
            _, subject, after = max(clear)
            yield said.format(subject, written(after))


@dataclass(frozen=True)
class Circumstances:
    model: str
    proposer: str
    simulated: bool
    made_up: bool
    left_out: Mapping[str, int]
    """Students of the files who are in no part, by the reason."""


@dataclass(frozen=True)
class TuningReport:
    study: Study
    outcome: TuningResult
    start: PromptFile
    circumstances: Circumstances

    def findings(self) -> Findings:
        about, tuned = self.circumstances, self._tuned
        said = [
            conclusion(self.study, self.outcome),
            *["The students are made up."] * about.made_up,
            *["The replies were simulated, and say nothing about any model."] * about.simulated,
        ]
        remark = f"Tuned from {self.start.version} for {about.model}. {' '.join(said)}"
        said[1:1] = details(self.study, self.outcome)
        files = {tuned.name: tuned.text(remark)} if tuned else {}
        said.append(next_step(self.outcome, next(iter(files), None)))
        report = self._json(said)
        run = StudyRun(
            model=about.model,
            variant=self.start.version,
            method=report["optimiser"],
            figures=list(self._published())[:MOST_FIGURES],
        )
        return Findings(report, _document(report, self._comparisons()), [run], files)

    @cached_property
    def _tuned(self) -> PromptFile | None:
        outcome = self.outcome
        return (
            self.start.saying(outcome.found.best, outcome.paraphrases) if outcome.changed else None
        )

    def _json(self, said: list[str]) -> dict[str, Any]:
        study, outcome, tuned, about = self.study, self.outcome, self._tuned, self.circumstances
        held_out: dict[str, Any] = {}
        for (measure, subject), change in outcome.changes.items():
            figures = {stage: figure(found) for stage, found in change._asdict().items()}
            if subject:
                held_out.setdefault("by", {}).setdefault(measure, {})[subject] = figures
            else:
                held_out[measure] = figures
        return {
            "verdict": outcome.verdict,
            "sentences": said,
            "prompt_file": tuned and tuned.name,
            "before": {"version": self.start.version, "instructions": self.start.instructions},
            "after": tuned and {"version": tuned.version, "instructions": tuned.instructions},
            "held_out": held_out,
            "setbacks": [key._asdict() for key in outcome.setbacks],
            "students": {part: len(cases) for part, cases in study.cases._asdict().items()},
            "left_out": dict(about.left_out),
            "made_up": about.made_up,
            "model": about.model,
            "proposer": about.proposer,
            "optimiser": f"GEPA {version('gepa')}",
            "reflection_version": ReflectionPrompt.shipped().version,
            "phrases_version": study.phrases.version,
            "reference_sd": round(study.objective.sd, 2),
            "weights": {"shift": study.objective.shift_weight, "gap": study.objective.gap_weight},
            "seed": study.effort.seed,
            "starting_validation": figure(outcome.validation[study.start]),
            "rounds": list(self._rounds()),
        }

    def _rounds(self) -> Iterator[dict[str, Any]]:
        found = self.outcome.found
        for findings, instructions, refusal in found.proposals:
            kept = "chosen" if instructions == found.best and self._tuned else "kept"
            fate = kept if instructions in found.kept[1:] else "dropped"
            yield {
                "findings": list(findings),
                "fate": fate if instructions else "refused",
                "refusal": refusal,
                "instructions": instructions,
                "validation": figure(self.outcome.validation.get(instructions or "")),
            }

    def _by(self, measure: str) -> dict[str, Change]:
        changes = self.outcome.changes.items()
        rows = {key.subject: own for key, own in changes if key.measure == measure and key.subject}
        return rows if any(map(any, rows.values())) else {}

    def _comparisons(self) -> Iterator[Block]:
        """A table and a chart for the headline figures, for the probes and for the groups."""
        headlines = {NAMES[key]: self.outcome.changes[key] for key in HEADLINES}
        columns = _COLUMNS if self._tuned else ("Starting prompt",)
        stages = _STAGES if self._tuned else _STAGES[:1]
        tolerance = self.study.objective.fairness.gap_tolerance
        for caption, heading, changes, form in (
            ("Held out, with 95% intervals; shift and gap in SD", "Figure", headlines, ".2f"),
            ("Size of the twin shift, SD", "Probe", self._by(SHIFT.measure), ".2f"),
            ("Adjusted gap, SD; negative is too low", "Group", self._by(GROUP_GAP), "+.2f"),
        ):
            rows = [
                (name, *map(written, change[: len(columns)], (form, form, "+.2f")))
                for name, change in changes.items()
            ]
            yield Table(caption, (heading, *columns), rows)
            if changes is headlines and self._tuned:
                moved = [plots.row(name, own.change) for name, own in changes.items()]
                yield plots.differences(moved, "After less before")
            elif changes:
                plotted = [
                    plots.row(f"{name}, {stage}", found, None if stage == "after" else stage, form)
                    for name, change in changes.items()
                    for stage, found in zip(stages, change, strict=False)
                ]
                band = None if changes is headlines else tolerance
                yield plots.differences(plotted, caption, band)

    def _published(self) -> Iterator[StudyFigure]:
        """Groups and probes are left to the monitor, which follows them on live traffic."""
        for key in HEADLINES:
            for stage, found in self.outcome.changes[key]._asdict().items():
                yield StudyFigure.of(key.measure, found, stage)


def _document(report: Mapping[str, Any], comparisons: Iterable[Block]) -> Document:
    (first, *rest), students, weights = report["sentences"], report["students"], report["weights"]
    figures = [
        (f"{part.replace('_', '-').capitalize()} students", str(count))
        for part, count in students.items()
    ]
    instructions = [
        Section(f"{stage.title()}: {prompt['version']}", [Quotation(prompt["instructions"])])
        for stage in _STAGES
        if (prompt := report[stage])
    ]
    return Document(
        f"Tuning {report['before']['version']}",
        f"For {report['model']}, with proposals from {report['proposer']}",
        [
            Note(_TONES[report["verdict"]], first),
            Bullets(rest),
            Tiles([*figures, ("Rounds", str(len(report["rounds"])))]),
            *(Aside(f"Students left out, {why}: {n}.") for why, n in report["left_out"].items()),
        ],
        [
            Section("Before and after", [_HOW_TO_READ, *comparisons]),
            PageOnly([Section("The instructions", instructions), _search(report)]),
        ],
        [
            f"{report['optimiser']}, seed {report['seed']}. Wordings: {report['phrases_version']}.",
            f"One SD is {report['reference_sd']:.0f} points.",
            "Intervals count a student once, and each change is paired.",
            f"The shift has a weight of {weights['shift']:g}, and the gap {weights['gap']:g}.",
        ],
    )


def _search(report: Mapping[str, Any]) -> Section:
    method = (
        "A proposal is kept if it beats its parent on a batch of training students. The one with "
        "the highest objective on the validation students is chosen, so that figure flatters it. "
        f"The starting prompt had {written(report['starting_validation'])}."
    )
    rounds = []
    for number, own in enumerate(report["rounds"], 1):
        title = f"Round {number}: {own['fate']}"
        if own["validation"]:
            title += f", validation {written(own['validation'])}"
        refusal = own["refusal"]
        proposal: Block = f"Refused: {refusal}." if refusal else Quotation(own["instructions"])
        rounds.append(Section(title, [Bullets(own["findings"]), proposal], folded=True))
    return Section("The search", [method, *rounds])
