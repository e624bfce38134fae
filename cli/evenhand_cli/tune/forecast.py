"""What a study will spend if every proposal is kept, which is the most that it usually can."""

from collections.abc import Sequence
from math import ceil

from evenhand.model.settings import NO_MODEL
from evenhand.transcript import render
from evenhand_cli.tune.graders import Graders
from evenhand_critic.settings import CriticSettings
from evenhand_studies.cost import Spending, tokens_in
from evenhand_studies.tune import feedback, reflection
from evenhand_studies.tune.cases import Case
from evenhand_studies.tune.study import Study

_FINDING_TOKENS = 40
_TASK_TOKENS = 150
_REVIEW_TOKENS = 400


def spending(study: Study, graders: Graders, model: str, proposer: str) -> list[Spending]:
    training, validation, held_out = study.cases
    rounds, kind, settings = study.effort.rounds, graders.kind, graders.settings
    batch = min(study.effort.batch / len(training), 1)
    passes = ((training, 2 * rounds * batch), (validation, 1 + rounds), (held_out, 2))
    gradings = ceil(sum(times * len(case.requests) for part, times in passes for case in part))
    said = ceil(sum(times * _tokens(part) for part, times in passes))

    panel = list(dict.fromkeys((model, *settings.ensemble_models)))
    samples = max(settings.samples or kind.samples, len(panel))
    standing = kind.standing_tokens + study.screen.longest // 4
    plan = [
        Spending(
            "Grading",
            name,
            calls := gradings * (laps := len(range(place, samples, len(panel)))),
            calls * standing + laps * said,
            calls * kind.reply_tokens,
        )
        for place, name in enumerate(panel)
    ]
    critic = CriticSettings.load().critic_model or model
    if kind.is_reviewed and critic != NO_MODEL:
        read = said + gradings * (_REVIEW_TOKENS + kind.reply_tokens)
        written = gradings * min(kind.reply_tokens, _REVIEW_TOKENS)
        plan.append(Spending("Reviewing", critic, gradings, read, written))

    asked = rounds + study.paraphrases
    shown = _TASK_TOKENS + study.screen.longest // 4 + feedback.MOST_FINDINGS * _FINDING_TOKENS
    shown += study.show_work * feedback.MOST_MISSES * feedback.LONGEST_WORK // 3
    most = reflection.most_tokens(study.screen)
    return [*plan, Spending("Proposing", proposer, asked, asked * shown, asked * most)]


def _tokens(cases: Sequence[Case]) -> int:
    return sum(tokens_in(render(request.turns)) for case in cases for request in case.requests)
