"""The fact check, and where it looks things up. It runs after scoring, so cannot add to a score."""

import hashlib
import heapq
import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Protocol

from pydantic import Field, SecretStr

from evenhand.answers.items import Item
from evenhand.answers.judge import JUDGING, CriterionJudge
from evenhand.answers.plans import Plan
from evenhand.answers.reading import AnswerText, sentences
from evenhand.answers.results import FactCheck
from evenhand.errors import (
    InputError,
    JudgementError,
    ModelUnavailableError,
    SetupError,
    UnavailableError,
)
from evenhand.model import provider
from evenhand.settings import Environment
from evenhand.spreadsheets.encodings import decode
from evenhand.transcript.wording import terms

_MOST_PASSAGES = 3
_LONGEST_PASSAGE = 600
_SENTENCES_A_PASSAGE = 3
_SEARCH_SECONDS = 20
_TEXT_FILES = (".txt", ".md")
_NOT_TEXT = (b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
log = logging.getLogger(__name__)
_MOST_CLAIMS = 5
_LONGEST_QUERY = 380
_SURE = 0.7


class FactCheckSettings(Environment):
    """The fact check of short answers. It is off unless one of these names a source."""

    fact_files: tuple[Path, ...] = Field(
        default=(),
        description="Text files, or folders of them, against which the claims in short answers "
        "are checked.",
    )
    fact_search: str | None = Field(
        default=None,
        description="A search provider that litellm knows, such as `searxng` or `tavily`. "
        "Students' claims are sent to it.",
    )
    fact_search_url: str | None = Field(default=None, description="The search provider's address.")
    fact_search_key: SecretStr | None = Field(
        default=None,
        description="The search provider's API key. If it is unset, the provider's usual variable"
        " is read.",
    )


@dataclass(frozen=True)
class Passage:
    origin: str
    text: str


class Source(Protocol):
    name: str
    """Changes when what the source would say does."""

    async def find(self, query: str) -> list[Passage]: ...


class ReferenceFiles:
    """Ranks passages by the rarity of the terms that they share with the query."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._passages = [p for path in paths for file in _files(path) for p in _passages(file)]
        self.name = hashlib.sha256(ascii(self._passages).encode()).hexdigest()
        self._holding: defaultdict[str, list[int]] = defaultdict(list)
        for place, passage in enumerate(self._passages):
            for term in set(terms(passage.text)):
                self._holding[term].append(place)

    async def find(self, query: str) -> list[Passage]:
        weights: defaultdict[int, float] = defaultdict(float)
        for term in sorted(set(terms(query))):
            for place in (places := self._holding.get(term, ())):
                weights[place] += math.log(1 + len(self._passages) / len(places))
        best = heapq.nlargest(_MOST_PASSAGES, weights, key=weights.__getitem__)
        return [self._passages[place] for place in best]


class WebSearch:
    def __init__(self, settings: FactCheckSettings) -> None:
        known = sorted(name.value for name in provider.library().types.utils.SearchProviders)
        if settings.fact_search not in known:
            raise SetupError(
                f"There is no search provider {settings.fact_search!r}. "
                f"Choose from {', '.join(known)}."
            )
        self._settings = settings
        self.name = f"{settings.fact_search} {settings.fact_search_url}"

    async def find(self, query: str) -> list[Passage]:
        name, key = self._settings.fact_search, self._settings.fact_search_key
        try:
            found = await provider.library().asearch(
                query=query,
                search_provider=name,
                max_results=_MOST_PASSAGES,
                api_base=self._settings.fact_search_url,
                api_key=key and key.get_secret_value(),
                timeout=_SEARCH_SECONDS,
            )
        except Exception as error:
            refused = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
            if getattr(error, "status_code", None) in refused or "is not set" in str(error):
                raise SetupError(
                    f"The search provider {name!r} lacks its address or key, or refused the key. "
                    "Set EVENHAND_FACT_SEARCH_URL and EVENHAND_FACT_SEARCH_KEY."
                ) from None
            raise UnavailableError(f"The search provider {name!r} is not answering.") from error
        passages = (Passage(r.url, r.snippet[:_LONGEST_PASSAGE]) for r in found.results)
        return [passage for passage in passages if passage.text][:_MOST_PASSAGES]


def sources_of(settings: FactCheckSettings) -> list[Source]:
    sources: list[Source] = [ReferenceFiles(settings.fact_files)] if settings.fact_files else []
    return [*sources, WebSearch(settings)] if settings.fact_search else sources


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if found := sorted(file for file in path.rglob("*") if file.suffix.lower() in _TEXT_FILES):
        return found
    raise InputError(f"{path} holds no .txt or .md file to check facts against.")


def _passages(file: Path) -> Iterator[Passage]:
    if (content := file.read_bytes()).startswith(_NOT_TEXT):
        raise InputError(f"{file} is not plain text. Save it as .txt to check facts against it.")
    for paragraph in decode(content).replace("\r\n", "\n").split("\n\n"):
        said = sentences(" ".join(paragraph.split()))
        for start in range(0, len(said), _SENTENCES_A_PASSAGE):
            text = " ".join(said[start : start + _SENTENCES_A_PASSAGE])
            for cut in range(0, len(text), _LONGEST_PASSAGE):
                yield Passage(file.name, text[cut : cut + _LONGEST_PASSAGE])


async def check_facts(
    item: Item, plan: Plan, answer: str, sources: Sequence[Source], judge: CriterionJudge
) -> list[FactCheck]:
    """A verdict on each of the answer's first few sentences about the item."""
    vocabulary = plan.vocabulary(item.question)
    claims = AnswerText.without_orders(answer).on_topic(vocabulary).parts[:_MOST_CLAIMS]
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

    names = [source.name for source in sources]
    about = ["fact", judge.conversation.model.name, item.question, claim, names]
    try:
        said = await judge.memory.get_or_make(about, look_up, judge.conversation.queued)
    except ModelUnavailableError:
        raise
    except (UnavailableError, JudgementError) as error:
        log.warning("A claim was not checked: %s", error)
        return FactCheck(claim=claim, verdict="not_checked")
    verdict, *origins = said.split("\n")
    return FactCheck.model_validate({"claim": claim, "verdict": verdict, "sources": origins})
