"""Where the modules and names of earlier releases are now, so that old imports keep working."""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

MODULES = {
    "evenhand.access": "evenhand.service.access",
    "evenhand.answers.memory": "evenhand.answers.caches",
    "evenhand.answers.specifics": "evenhand.transcript.specifics",
    "evenhand.answers.wording": "evenhand.transcript.wording",
    "evenhand.application": "evenhand.service.application",
    "evenhand.arithmetic": "evenhand.transcript.arithmetic",
    "evenhand.erasure": "evenhand.service.erasure",
    "evenhand.events.answers": "evenhand.answers.events",
    "evenhand.events.origin": "evenhand.results.origin",
    "evenhand.expiry": "evenhand.service.expiry",
    "evenhand.expressions": "evenhand.transcript.expressions",
    "evenhand.logs": "evenhand.observability.logs",
    "evenhand.model.gate": "evenhand.model.limiter",
    "evenhand.pause": "evenhand.store.pause",
    "evenhand.pseudonyms": "evenhand.store.pseudonyms",
    "evenhand.quotes": "evenhand.transcript.quotes",
    "evenhand.recall": "evenhand.transcript.memoising",
    "evenhand.runtime": "evenhand.service.runtime",
    "evenhand.scale": "evenhand.assessment.scale",
    "evenhand.scoring": "evenhand.assessment.scoring",
    "evenhand.skills": "evenhand.assessment.skills",
    "evenhand.store.results": "evenhand.results.stored",
    "evenhand.study_results": "evenhand.events.study_results",
    "evenhand.tracing": "evenhand.observability.tracing",
    "evenhand.web": "evenhand.local.web",
    "evenhand_cli.answers.item_files": "evenhand.answers.item_files",
    "evenhand_cli.answers.notebook": "evenhand.answers.caches",
    "evenhand_cli.answers.sheets": "evenhand.answers.sheets",
    "evenhand_cli.audit.analysis": "evenhand.auditing.analysis",
    "evenhand_cli.audit.classic_grids": "evenhand.auditing.classic_grids",
    "evenhand_cli.audit.columns": "evenhand.auditing.columns",
    "evenhand_cli.audit.grids": "evenhand.auditing.grids",
    "evenhand_cli.audit.page": "evenhand.auditing.page",
    "evenhand_cli.audit.remarks": "evenhand.auditing.remarks",
    "evenhand_cli.audit.request": "evenhand.auditing.request",
    "evenhand_critic.answers.service": "evenhand_critic.answers",
    "evenhand_critic.answers.verifier": "evenhand.answers.verifier",
    "evenhand_grader.answers.claims": "evenhand.answers.claims",
    "evenhand_grader.answers.drafting": "evenhand.answers.drafting",
    "evenhand_grader.answers.evidence": "evenhand.answers.evidence",
    "evenhand_grader.answers.facts": "evenhand.answers.facts",
    "evenhand_grader.answers.planner": "evenhand.answers.planner",
    "evenhand_grader.answers.proposals": "evenhand.answers.proposals",
    "evenhand_grader.answers.scorer": "evenhand.answers.scorer",
    "evenhand_grader.answers.service": "evenhand_grader.answers",
    "evenhand_grader.answers.sources": "evenhand.answers.sources",
    "evenhand_grader.answers.thresholds": "evenhand.answers.thresholds",
    "evenhand_monitor.answer_probes.twins": "evenhand.answers.twins",
}
NAMES = {
    "evenhand.answers.caches": {
        "Memory": "Cache",
        "Forgetful": "NoCache",
        "StoredMemory": "StoreCache",
        "Notebook": "FileCache",
    },
    "evenhand.answers.evidence": {"Evidence": "CriterionEvidence"},
    "evenhand.answers.judge": {"Judge": "CriterionJudge"},
    "evenhand.answers.reading": {"Reading": "AnswerText"},
    "evenhand.answers.results": {"Judgement": "CriterionResult"},
    "evenhand.bus.connection": {"Letter": "BusMessage"},
    "evenhand.fairness.evidence": {"Evidence": "GapEvidence"},
    "evenhand.fairness.report": {"Outcome": "StatusShare", "Report": "FairnessReport"},
    "evenhand.fairness.verdicts": {"Judgement": "GapDecision"},
    "evenhand.model.limiter": {"Gate": "CallLimiter"},
    "evenhand.model.request": {"SIMULATOR_FINGERPRINT": "evenhand.simulator:SIMULATOR_FINGERPRINT"},
    "evenhand.probes.evidence": {
        "Standing": "ProbeStatus",
        "Reading": "ProbeSample",
        "Outcome": "ProbeOutcome",
    },
    "evenhand.service": {"Chore": "PeriodicJob"},
    "evenhand.transcript.memoising": {"recalled": "memoised"},
    "evenhand_cli.api": {
        "Api": "evenhand.client:AsyncClient",
        "connected": "evenhand.client:AsyncClient",
    },
    "evenhand_critic.settings": {"NO_MODEL": "evenhand.model.settings:NO_MODEL"},
    "evenhand_grader.judgement": {"Judge": "Strategy"},
    "evenhand_grader.structured": {
        "Claim": "evenhand_grader.structured_prompt:Claim",
        "Report": "evenhand_grader.structured_prompt:WorkedReply",
        "WorkedExample": "evenhand_grader.structured_prompt:WorkedExample",
    },
    "evenhand_ingest.body": {"Door": "BodyReader"},
    "evenhand_ingest.ledger": {"Standing": "Novelty"},
    "evenhand_monitor.gaps.service": {"GapMetrics": "evenhand_monitor.gaps.metrics:GapMetrics"},
    "evenhand_monitor.pipeline": {"Reading": "QueueSnapshot"},
    "evenhand_reports.forecast": {"Reading": "Measurement"},
    "evenhand_reports.report": {"Report": "ProgressReport"},
    "evenhand_reports.review.case": {"Evidence": "LocatedObservation"},
    "evenhand_studies.regard.judge": {"Judge": "RegardJudge"},
    "evenhand_studies.regard.outcome": {"Outcome": "RegardResult"},
    "evenhand_studies.replay.judge": {"Judge": "TutorJudge"},
    "evenhand_studies.replay.judgement": {"Evidence": "QuotedMove", "Judgement": "TutorLabel"},
    "evenhand_studies.replay.outcome": {"Outcome": "ReplayResult"},
    "evenhand_studies.tune.report": {"Report": "TuningReport"},
    "evenhand_studies.tune.study": {"Outcome": "TuningResult"},
}
"""By present module: each old name's new one, after its own module and a colon if elsewhere."""

_PARENTS = {old.rpartition(".")[0] for old in MODULES}


class _Alias(Loader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(MODULES[module.__name__])


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        name, renamed = module.__name__, NAMES.get(module.__name__, {})

        def old(wanted: str) -> Any:
            if new := renamed.get(wanted):
                return resolve_name(new if ":" in new else f"{name}:{new}")
            if wanted == "__path__" and name in _PARENTS:  # it was a package
                return []
            raise AttributeError(f"module {name!r} has no attribute {wanted!r}")

        vars(module)["__getattr__"] = old


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, _Alias())
        if path is None or not (name in NAMES or name in _PARENTS):
            return None
        if (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
