"""Drawing the reviewers' pages."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response, status

from evenhand.assessment import scale
from evenhand.service.navigation import BLIND, DECIDED, REVIEW, Navigation
from evenhand_reports.review.case import QUEUES, Case
from evenhand_reports.review.decision import LONGEST_READING
from evenhand_reports.review.identity import HOME, Visitor
from evenhand_reports.review.records import NoSuchCaseError
from evenhand_reports.review.review_queue import ReviewQueue
from evenhand_reports.web import page, see

_PAGE = 50
_LONGEST_OFFSET = 9


@dataclass(frozen=True)
class Views:
    """For one request of a reviewer who is signed in."""

    review_queue: ReviewQueue
    navigation: Navigation
    request: Request
    visitor: Visitor

    async def queue(self, name: str, offset: str, saved: str) -> Response:
        if name == "blind":
            return see(f"{HOME}/blind")
        queue = next((known for known in QUEUES if known == name), None)
        if name and queue is None:
            said = f"The queues are {', '.join(QUEUES)}."
            return await self.missing("No such queue", said)
        if (start := _number(offset)) is None:
            return await self.missing("No such page", "An offset is a whole number, from 0.")
        counts, cases = await self.review_queue.waiting(queue, _PAGE, start)
        here = f"{HOME}?queue={queue}&" if queue else f"{HOME}?"
        total = counts[queue] if queue else sum(counts.values())
        if start and not cases:
            return _last_page(here, total)
        paging = {"here": here, "offset": start, "step": _PAGE, "total": total}
        shown: dict[str, Any] = {"counts": counts, "cases": cases, "queue": queue, "paging": paging}
        decided = None
        with suppress(NoSuchCaseError):
            decided = await self.review_queue.open(saved, self.visitor.name) if saved else None
        return await self.page("queue.html", saved=decided, **shown)

    async def decided(self, search: str, offset: str) -> Response:
        if (start := _number(offset)) is None:
            return await self.missing("No such page", "An offset is a whole number, from 0.")
        total, cases = await self.review_queue.decided(search, _PAGE, start)
        here = f"{HOME}/decided?{urlencode({'search': search})}&"
        if start and not cases:
            return _last_page(here, total)
        paging = {"here": here, "offset": start, "step": _PAGE, "total": total}
        shown: dict[str, Any] = {"cases": cases, "search": search, "paging": paging}
        return await self.page("decided.html", current=DECIDED, **shown)

    async def case(
        self,
        case_id: str,
        status_code: int = status.HTTP_200_OK,
        problem: str | None = None,
        typed: Mapping[str, Any] | None = None,
        *,
        caught_up: bool = False,
    ) -> Response:
        """`caught_up` is for a page that tells the reviewer what has changed since they typed."""
        try:
            case = await self.review_queue.open(case_id, self.visitor.name)
        except NoSuchCaseError as error:
            return await self.missing("No such case", str(error), (typed or {}).get("reason"))
        if typed and caught_up:
            typed = _on_top_of(case, typed)
        shown = {"case": case, "typed": typed or {}, "problem": problem}
        shown |= {"skills": self.review_queue.skills, "longest_reading": LONGEST_READING}
        return await self.page("case.html", status_code, REVIEW if case.queue else DECIDED, **shown)

    async def blind(
        self,
        case_id: str | None,
        status_code: int = status.HTTP_200_OK,
        problem: str | None = None,
        typed: Mapping[str, Any] | None = None,
        saved: str = "",
    ) -> Response:
        queue, marker = self.review_queue.blind, self.visitor.name
        try:
            case = await queue.case(case_id) if case_id else None
        except NoSuchCaseError:
            return await self.missing("No such session", "Its transcript may have been removed.")
        earlier = await queue.own_mark(case_id or "", marker)
        return await self.page(
            "blind.html",
            status_code,
            BLIND,
            case=case,
            guide=queue.guide,
            waiting=(await queue.waiting(marker, 0, 0))[0],
            saved=saved,
            last=await queue.own_mark(saved, marker),
            earlier=earlier,
            problem=problem,
            typed=typed or (earlier.as_typed() if earlier else {}),
        )

    async def own_marks(self, offset: str) -> Response:
        if (start := _number(offset)) is None:
            return await self.missing("No such page", "An offset is a whole number, from 0.")
        total, marks = await self.review_queue.blind.own_marks(self.visitor.name, _PAGE, start)
        here = f"{HOME}/blind/marks?"
        if start and not marks:
            return _last_page(here, total)
        paging = {"here": here, "offset": start, "step": _PAGE, "total": total}
        shown: dict[str, Any] = {"marks": marks, "paging": paging}
        return await self.page("own_marks.html", current=BLIND, **shown)

    async def missing(self, what: str, why: str, reason: str | None = None) -> Response:
        shown = {"what": what, "why": why, "reason": reason}
        return await self.page("no_case.html", status.HTTP_404_NOT_FOUND, None, **shown)

    async def page(
        self,
        template: str,
        status_code: int = status.HTTP_200_OK,
        current: str | None = REVIEW,
        **values: Any,
    ) -> Response:
        places, pause = (
            self.navigation.places(self.request, current),
            await self.review_queue.pause(),
        )
        shared = {"visitor": self.visitor, "navigation": places, "pause": pause}
        return page(template, status_code, scale=scale.current(), **shared, **values)


def _on_top_of(case: Case, typed: Mapping[str, Any]) -> dict[str, Any]:
    """What was typed, for the case as it now is. What was struck meanwhile stays struck."""
    ticked, seen_so_far = typed["strike"], _number(str(typed.get("review", ""))) or 0
    if since := case.decisions[seen_so_far:]:
        if any(past.decision == "regrade" for past in since):
            ticked = []  # the evidence is new, and is numbered afresh
        ticked = [*ticked, *(str(n) for n, seen in enumerate(case.observations) if seen.doubted)]
    return {**typed, "review": case.review, "appeal": case.appeal, "strike": ticked}


def _number(text: str) -> int | None:
    return int(text or 0) if len(text) <= _LONGEST_OFFSET and (text or "0").isdecimal() else None


def _last_page(here: str, total: int) -> Response:
    """A queue shrinks as it is worked, so an address can point past its end."""
    return see(f"{here}offset={max(total - 1, 0) // _PAGE * _PAGE}")
