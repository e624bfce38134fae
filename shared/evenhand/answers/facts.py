"""The fact check. It runs after scoring and gives only verdicts, so it cannot add to a score."""

import logging
from collections.abc import Sequence

from evenhand.answers.items import Item
from evenhand.answers.judge import JUDGING, CriterionJudge
from evenhand.answers.plans import Plan
from evenhand.answers.reading import AnswerText
from evenhand.answers.results import FactCheck
from evenhand.answers.sources import Source
from evenhand.errors import JudgementError, ModelUnavailableError, UnavailableError
from evenhand.transcript.wording import Vocabulary

log = logging.getLogger(__name__)

_MOST_CLAIMS = 5
_LONGEST_QUERY = 380
_SURE = 0.7


async def check_facts(
    item: Item, plan: Plan, answer: str, sources: Sequence[Source], judge: CriterionJudge
) -> list[FactCheck]:
    """A verdict on each of the answer's first few sentences about the item."""
    vocabulary = Vocabulary(item.question, [criterion.text for criterion in plan.criteria])
    claims = AnswerText.of(answer).on_topic(vocabulary).parts[:_MOST_CLAIMS]
    return [await _check(item, claim, sources, judge) for claim in claims]


async def _check(
    item: Item, claim: str, sources: Sequence[Source], judge: CriterionJudge
) -> FactCheck:
    async def look_up() -> str:
        query = f"{claim} {item.question}"[:_LONGEST_QUERY]
        passages = [passage for source in sources for passage in await source.find(query)]
        texts = [passage.text for passage in passages]
        verdict = "unknown"
        if passages:
            true = await judge.sources_say(item, texts, claim, JUDGING.facts.supported)
            false = await judge.sources_say(item, texts, claim, JUDGING.facts.contradicted)
            # A model that says Yes to both, or to neither, has settled nothing.
            if max(true, false) >= _SURE and min(true, false) <= 1 - _SURE:
                verdict = "true" if true > false else "false"
        return "\n".join([verdict, *dict.fromkeys(passage.origin for passage in passages)])

    about = ["fact", judge.conversation.model.name, item.question, claim]
    try:
        said = await judge.memory.get_or_make([*about, [s.name for s in sources]], look_up)
    except ModelUnavailableError:
        raise
    except (UnavailableError, JudgementError) as error:
        log.warning("A claim was not checked: %s", error)
        return FactCheck(claim=claim, verdict="not_checked")
    verdict, *origins = said.split("\n")
    return FactCheck.model_validate({"claim": claim, "verdict": verdict, "sources": origins})
