"""Ingest's checks, the grader and the critic in one process, with no broker or store."""

from dataclasses import dataclass
from pathlib import Path

from evenhand.errors import InputError
from evenhand.events.inbound import SessionEnded
from evenhand.events.internal import DraftAssessed, GradingRequested, SessionAssessed, now
from evenhand.model.launch import Models
from evenhand.pseudonyms import Pseudonyms
from evenhand_cli.event_files import read_events
from evenhand_critic.critic import Critic, Review
from evenhand_grader.grader import Grader
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.admission import Admission, Admitted
from evenhand_ingest.envelope import event_of
from evenhand_ingest.settings import Eligibility, Limits


@dataclass(frozen=True)
class Assessor:
    grader: Grader
    critic: Critic

    @classmethod
    async def open(cls, models: Models, settings: GraderSettings) -> "Assessor":
        return cls(await Grader.open(models, settings), await Critic.open(models))

    async def assess(self, request: GradingRequested) -> SessionAssessed:
        review = await self._reviewed(request)
        if again := review.second_request(request):
            review = review.followed_by(await self._reviewed(again))
        return review.outcome(request)

    async def _reviewed(self, request: GradingRequested) -> Review:
        draft = await self.grader.grade(request)
        drafted = DraftAssessed(student_key=request.student_key, request=request, draft=draft)
        return await self.critic.review(drafted)


def admitted_sessions(path: Path, rules: Eligibility) -> tuple[list[Admitted], list[str]]:
    """The file's sessions, each once at its highest revision, and what was wrong with the rest."""
    admission = Admission(Pseudonyms.throwaway(), rules, Limits.load())
    sessions: dict[str, Admitted] = {}
    problems = []
    for found in read_events(path):
        try:
            if not isinstance(event := event_of(found.item), SessionEnded):
                continue
            admitted = admission.admit(event, now())
        except InputError as error:
            problems.append(f"{found.where}: {error}")
            continue
        first = sessions.setdefault(admitted.key, admitted)
        if admitted.revision > first.revision:
            sessions[admitted.key] = admitted
        elif admitted.revision == first.revision and admitted.digest != first.digest:
            problems.append(f"{found.where}: an earlier session has this id and other content")
    if not sessions and not problems:
        raise InputError(f"{path} holds no session.ended event.")
    return list(sessions.values()), problems
